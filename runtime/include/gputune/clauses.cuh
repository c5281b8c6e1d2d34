/* The program's side of the `key`, `out`, `scratch` and `reference` clauses. */
#pragma once
#pragma GCC system_header
#include "launch.cuh"

namespace gputune {

template <class T> struct size_of : std::integral_constant<long long, sizeof(T)> {};
template <> struct size_of<void> : std::integral_constant<long long, 1> {};

inline long long hash_of_bytes(const void *bytes, size_t size) {
    launch mixer;
    mixer.mix(size);
    for (size_t done = 0; done < size; done += 8) {
        unsigned long long word = 0;
        __builtin_memcpy(&word, (const char *)bytes + done, size - done < 8 ? size - done : 8);
        mixer.mix(word);
    }
    return mixer.fingerprint;
}

/* Each of these reduces a key to a number that is the same in every run. */
template <class T>
typename std::enable_if<std::is_integral<T>::value || std::is_enum<T>::value, long long>::type key_of(T number, int) {
    return (long long)number;
}

inline long long key_of(const char *text, int) {
    return text ? hash_of_bytes(text, __builtin_strlen(text)) : 0;
}

template <class T> typename std::enable_if<is_container<const T>::value, long long>::type key_of(const T &all, int) {
    return hash_of_bytes(all.data(), all.size() * sizeof *all.data());
}

template <class T> long long key_of(T value, long) {
    static_assert(
        std::is_trivially_copyable<T>::value && !std::is_pointer<T>::value,
        "gputune: a key is a number, a string, a plain struct or a container; an address changes with each run");
    clear_padding(__builtin_addressof(value), std::is_class<T>());
    return hash_of_bytes(__builtin_addressof(value), sizeof value);
}

struct clauses {
    const gputune_services &services;

    template <class T>
    void section(const char *name, bool is_scratch, T *pointer, long long first, long long count = -1) {
        constexpr long long size = size_of<typename std::remove_cv<T>::type>::value;
        gputune_section section = {name, (const char *)pointer + first * size, count * size, element_of<T>::value,
                                   is_scratch};
        services.section(services.context, &section);
    }

    template <class T, class... Bounds>
    typename std::enable_if<!std::is_pointer<typename std::decay<T>::type>::value>::type section(const char *, bool,
                                                                                                 const T &, Bounds...) {
        static_assert(!sizeof(T), "gputune: out and scratch take pointers or arrays");
    }

    /* A region's clause may also name a host variable, which then stands for its own bytes. */
    template <class T> void whole(const char *name, bool is_scratch, T &&variable) {
        typedef typename std::remove_reference<T>::type type;
        whole(name, is_scratch, variable, std::integral_constant < int,
              is_pointer<T>::value        ? 0
              : is_container<type>::value ? 1
                                          : 2 > ());
    }

    template <class T> using decayed = typename std::decay<T>::type;
    template <class T> using is_pointer = std::is_pointer<decayed<T>>;
    template <class T>
    using is_value =
        std::integral_constant<bool, std::is_trivially_copyable<decayed<T>>::value && !is_pointer<T>::value>;

    /* Each of these gives an argument of the reference as the CPU should see it. */
    template <class T> typename std::enable_if<is_pointer<T>::value, plain<T>>::type on_host(T &&pointer) {
        if (services.pointer_type)
            services.pointer_type(services.context, (const void *)pointer,
                                  element_of<typename std::remove_pointer<decayed<T>>::type>::value);
        return (plain<T>)services.host_pointer(services.context, (const void *)pointer);
    }

    template <class T> typename std::enable_if<is_value<T>::value, decayed<T>>::type on_host(T &&value) {
        /* The variable itself may be in device memory, as a __constant__ is. */
        decayed<T> copy =
            *(decayed<T> *)services.host_pointer(services.context, (const void *)__builtin_addressof(value));
        clear_padding(__builtin_addressof(copy), std::is_class<decayed<T>>());
        services.host_value(services.context, __builtin_addressof(copy), sizeof copy, 1);
        return copy;
    }

    template <class T>
    typename std::enable_if<!is_pointer<T>::value && !is_value<T>::value, T>::type on_host(T &&object) {
        note_contents(object, 0);
        return static_cast<T &&>(object);
    }

  private:
    template <class T> void whole(const char *name, bool is_scratch, T &pointer, std::integral_constant<int, 0>) {
        section(name, is_scratch, pointer, 0);
    }
    template <class T> void whole(const char *name, bool is_scratch, T &container, std::integral_constant<int, 1>) {
        section(name, is_scratch, container.data(), 0, container.size());
        section(name, is_scratch, __builtin_addressof(container), 0, 1);
    }
    template <class T> void whole(const char *name, bool is_scratch, T &variable, std::integral_constant<int, 2>) {
        section(name, is_scratch, __builtin_addressof(variable), 0, 1);
    }

    template <class T>
    auto note_contents(const T &container, int) ->
        typename std::enable_if<std::is_pointer<decltype(container.data() + container.size())>::value>::type {
        services.host_value(services.context, (void *)container.data(), container.size() * sizeof *container.data(), 0);
    }
    template <class T> void note_contents(const T &, long) {}
};

} // namespace gputune
