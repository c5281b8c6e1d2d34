/* The host variables that a region names. gtpp knows their names and how they are used; their types are told here. */
#pragma once
#pragma GCC system_header
#include "dispatch.cuh"

/* Under names of their own, so that the program need not see the rest of unistd.h and sys/mman.h. */
extern "C" int gputune_page_size() __asm__("getpagesize");
extern "C" int gputune_mincore(void *page, size_t size, unsigned char *residence) __asm__("mincore");

namespace gputune {

template <class T> using bare = typename std::remove_cv<typename std::remove_all_extents<T>::type>::type;

/* An atomic or a mutex counts as trivially copyable, but cannot be assigned. */
template <class T>
using is_sealed = std::integral_constant<bool, !std::is_trivially_copyable<bare<T>>::value ||
                                                   !std::is_copy_assignable<bare<T>>::value>;

template <class T> struct bytes_of { alignas(T) unsigned char bytes[sizeof(T)]; };

template <class T, class = void> struct can_grow : std::false_type {};
template <class T>
struct can_grow<T, typename std::enable_if<!is_sealed<typename T::allocator_type::value_type>::value &&
                                           std::is_default_constructible<typename T::value_type>::value &&
                                           std::is_void<decltype(std::declval<T &>().resize(0))>::value>::type>
    : std::true_type {};

inline bool is_readable_on_host(const void *address) {
    cudaPointerAttributes attributes = {};
    unsigned char residence;
    size_t page_size = gputune_page_size();
    bool is_mapped = gputune_mincore((void *)((size_t)address / page_size * page_size), 1, &residence) == 0;
    return is_mapped && is_answered([&] { return cudaPointerGetAttributes(&attributes, address); }) &&
           attributes.type == cudaMemoryTypeUnregistered;
}

/* Told each variable in turn. It adds them to a shape, or lists them to the library. */
class notes {
  public:
    bool is_capturing = false;

    explicit notes(launch &into) : shape(&into), services(nullptr) {}
    explicit notes(const gputune_services &library) : shape(nullptr), services(&library) {}

    /* Several, or none, for a pack. What is no lvalue has turned out to be a constant. */
    template <class... Types> void operator()(const char *name, unsigned traits, Types &&...variables) {
        int in_order[] = {0, (std::is_lvalue_reference<Types>::value ? note(name, traits, variables) : void(), 0)...};
        (void)in_order;
    }

    /* A local that each variant computes anew. Its value shows whether recomputing gives what the program has. */
    template <class T> void recomputed(const char *name, T &variable) {
        if (shape)
            add_recomputed(name, variable, std::integral_constant < bool,
                           (kind_of<T>::value == PLAIN || kind_of<T>::value == POINTER) &&
                               !std::is_array<T>::value > ());
        else
            note(name, 0, variable);
    }

  private:
    enum { LONGEST_LIST_IN_SHAPE = 64 };
    enum kind { IGNORED, POINTER, CONTAINER, PLAIN };
    template <kind Kind> using tag = std::integral_constant<kind, Kind>;
    template <class T>
    using kind_of =
        tag<std::is_function<typename std::remove_pointer<T>::type>::value || !is_complete<T>::value ? IGNORED
            : std::is_pointer<T>::value                                                              ? POINTER
            : is_container<T>::value                                                                 ? CONTAINER
                                                                                                     : PLAIN>;

    launch *shape;
    const gputune_services *services;

    template <class T> void note(const char *name, unsigned traits, T &variable) {
        note(name, traits, variable, kind_of<T>());
    }

    template <class T> void add_recomputed(const char *name, T &variable, std::true_type) {
        if (std::is_trivially_copyable<T>::value)
            add_to_shape<typename std::remove_cv<T>::type>(name, 0, (const void *)__builtin_addressof(variable));
    }
    template <class T> void add_recomputed(const char *, T &, std::false_type) {}

    template <class T> void add_to_shape(const char *name, unsigned traits, const void *value) {
        if (!(traits & GPUTUNE_UNSET) && shape->argument_count < GPUTUNE_MOST_ARGUMENTS &&
            shape->used_bytes + sizeof(T) + alignof(T) <= GPUTUNE_ARGUMENT_BYTES)
            shape->add<T>(value, name);
    }

    template <class T> static gputune_variable describe(const char *name, unsigned traits, T &variable) {
        traits |= (std::is_const<T>::value ? GPUTUNE_CONST : 0) | (is_sealed<T>::value ? GPUTUNE_SEALED : 0);
        traits |= std::is_polymorphic<T>::value && !__is_final(T) ? GPUTUNE_POLYMORPHIC : 0;
        gputune_type type = std::is_pointer<T>::value ? GPUTUNE_UINT64 : element_of<T>::value;
        return {name, traits, (void *)__builtin_addressof(variable), nullptr, sizeof(T), -1, type};
    }

    template <class T> void note(const char *, unsigned, T &, tag<IGNORED>) {}

    /* A long array, and any of floats, is data rather than a size. */
    template <class T> void note(const char *name, unsigned traits, T &variable, tag<PLAIN>) {
        gputune_variable described = describe(name, traits, variable);
        if (services)
            services->variable(services->context, &described);
        else if (!std::is_array<T>::value || (sizeof(T) <= LONGEST_LIST_IN_SHAPE && described.type < GPUTUNE_HALF))
            add_to_shape<
                typename std::conditional<is_sealed<T>::value, bytes_of<T>, typename std::remove_cv<T>::type>::type>(
                name, traits, described.address);
    }

    template <class T> void note(const char *name, unsigned traits, T &pointer, tag<POINTER>) {
        typedef typename std::remove_pointer<T>::type target;
        constexpr bool is_text = std::is_pointer<target>::value &&
                                 std::is_same<bare<typename std::remove_pointer<target>::type>, char>::value;
        constexpr bool is_struct = std::is_class<target>::value && !std::is_same<bare<target>, FILE>::value;
        constexpr bool is_handle = std::is_class<target>::value && !(is_struct && is_complete<target>::value);
        traits |= (std::is_const<target>::value ? GPUTUNE_CONST_TARGET : 0) |
                  (is_text || is_handle ? GPUTUNE_KEEPS_TARGET : 0) |
                  (std::is_pointer<target>::value && !is_text ? GPUTUNE_HIDES_POINTERS : 0);
        gputune_variable described = describe(name, traits, pointer);
        if (services) {
            described.target = (void *)pointer;
            described.target_type = element_of<target>::value;
            services->variable(services->context, &described);
        } else {
            add_to_shape<plain<T>>(name, traits, described.address);
        }
        if (!(traits & GPUTUNE_UNSET) && pointer)
            follow(name, pointer, std::integral_constant < bool, is_struct && !is_handle > ());
    }

    template <class T> void follow(const char *name, T *pointer, std::true_type) {
        int program_errno = errno;
        bool is_readable = is_readable_on_host((const void *)pointer);
        errno = program_errno;
        if (is_readable)
            note(name, 0, *pointer);
    }
    template <class T> void follow(const char *, T *, std::false_type) {}

    void follow(const char *, cudaStream_t stream, std::false_type) {
        cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
        if (services && is_answered([&] { return cudaStreamIsCapturing(stream, &status); }))
            is_capturing |= status != cudaStreamCaptureStatusNone;
    }

    template <class T> static void *resize(void *container, long long bytes, size_t *size) {
        T &all = *(T *)container;
        if (bytes >= 0)
            attempt([&] { all.resize(bytes / sizeof *all.data()); });
        *size = all.size() * sizeof *all.data();
        return (void *)all.data();
    }
    template <class T> static gputune_resizer *resizer(std::true_type) {
        return resize<T>;
    }
    template <class T> static gputune_resizer *resizer(std::false_type) {
        return nullptr;
    }

    template <class T> void add_list_to_shape(const char *name, unsigned traits, T &container, std::false_type) {
        size_t count = container.size();
        add_to_shape<size_t>(name, traits, &count);
    }

    /* A few integers are likely to be sizes. Any other container than a vector or an array may be on the device. */
    template <class T> void add_list_to_shape(const char *name, unsigned traits, T &container, std::true_type) {
        typedef bare<typename std::remove_pointer<decltype(container.data())>::type> element;
        add_list_to_shape(name, traits, container, std::false_type());
        size_t count = container.size(), offset = (size_t)container.data() - (size_t)__builtin_addressof(container);
        if ((can_grow<bare<T>>::value || offset < sizeof container) && count * sizeof(element) <= LONGEST_LIST_IN_SHAPE)
            for (size_t index = 0; index < count; index++)
                add_to_shape<element>(name, traits, (const void *)(container.data() + index));
    }

    template <class T> void note(const char *name, unsigned traits, T &container, tag<CONTAINER>) {
        typedef typename std::remove_pointer<decltype(container.data())>::type element;
        if (shape)
            return add_list_to_shape(name, traits, container, std::integral_constant < bool,
                                     std::is_integral<element>::value && sizeof(element) != 1 > ());
        traits |= (std::is_const<element>::value && !can_grow<T>::value ? GPUTUNE_CONST_TARGET : 0) |
                  (is_sealed<element>::value ? GPUTUNE_SEALED_TARGET : 0);
        gputune_variable described = describe(name, traits, container);
        described.target = (void *)container.data();
        described.target_size = container.size() * sizeof(element);
        described.target_type = element_of<element>::value;
        described.resize = resizer<T>(can_grow<T>());
        services->variable(services->context, &described);
    }
};

/* A host variable at namespace scope that a region reaches. It is noted where it is declared, and its name is known. */
struct host_global {
    void (*note)(notes &);
    const host_global *next;

    host_global(const host_global *&list, void (*tell)(notes &)) : note(tell), next(list) {
        list = this;
    }
};

inline void note_all(const host_global *global, notes &into) {
    for (; global; global = global->next)
        global->note(into);
}

} // namespace gputune
