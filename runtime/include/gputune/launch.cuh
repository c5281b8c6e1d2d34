/* A launch as data. A kernel's twin fills it in; the original and every variant then start the same way. */
#pragma once
#pragma GCC system_header
#include "types.cuh"

namespace gputune {

template <class A, class B> constexpr auto ceil_div(A dividend, B divisor) -> decltype(dividend / divisor) {
    return dividend / divisor + (dividend % divisor > 0);
}

/* At most: with the worst padding before each. */
template <class... Types> struct packed_bytes : std::integral_constant<size_t, 0> {};
template <class First, class... Rest>
struct packed_bytes<First, Rest...>
    : std::integral_constant<size_t, sizeof(First) + alignof(First) - 1 + packed_bytes<Rest...>::value> {};

/* Stack garbage in a struct's padding would make one launch look like many. */
template <class T> void clear_padding(T *value, std::true_type) {
#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__)
    __builtin_clear_padding(value);
#endif
}
template <class T> void clear_padding(T *, std::false_type) {}

struct launch : gputune_launch {
    void *stream;
    /* Of all that can make this launch differ from another in shape. */
    unsigned long long fingerprint;

    launch() : fingerprint(0) {}

    void configure(dim3 grid_size, dim3 block_size, size_t shared = 0, cudaStream_t in_stream = 0) {
        set_grid(grid_size);
        set_block(block_size);
        shared_bytes = shared;
        stream = in_stream;
    }

    void configure_like(const launch &other) {
        configure(other.grid_size(), other.block_size(), other.shared_bytes, (cudaStream_t)other.stream);
    }

    void set_grid(dim3 size) {
        grid[0] = size.x, grid[1] = size.y, grid[2] = size.z;
    }

    void set_block(dim3 size) {
        block[0] = size.x, block[1] = size.y, block[2] = size.z;
    }

    dim3 grid_size() const {
        return dim3(grid[0], grid[1], grid[2]);
    }

    dim3 block_size() const {
        return dim3(block[0], block[1], block[2]);
    }

    /* 0, 1 or 2, as the block has one, two or three dimensions. */
    unsigned last_axis() const {
        return block[2] > 1 ? 2 : block[1] > 1;
    }

    /* Covers at least as many threads in each dimension. Shared memory is taken to grow with the block. */
    const char *reshape(const long long *size) {
        size_t old_threads = (size_t)block[0] * block[1] * block[2], threads = size[0] * size[1] * size[2];
        if (threads < 32 || !old_threads)
            return "a block of less than one warp";
        for (unsigned axis = 0; axis < 3; axis++) {
            long long blocks = ceil_div((long long)grid[axis] * block[axis], size[axis]);
            if (blocks >> 31)
                return "its grid is too large";
            grid[axis] = blocks, block[axis] = size[axis];
        }
        if (threads > old_threads)
            shared_bytes = ceil_div(shared_bytes * threads, old_threads);
        return nullptr;
    }

    template <class... Parameters, class... Values>
    void bind(void (*function)(Parameters...), const char *signature, const char *names, const Values &...values) {
        static_assert(sizeof...(Parameters) <= GPUTUNE_MOST_ARGUMENTS &&
                          packed_bytes<Parameters...>::value <= GPUTUNE_ARGUMENT_BYTES,
                      "gputune: a tuned kernel takes at most 256 arguments, of 4096 bytes in all");
        kernel = (const void *)function, instance = signature, argument_names = names;
        argument_count = used_bytes = 0;
        fingerprint = 0;
        mix((unsigned long long)kernel);
        mix(grid[0] | (unsigned long long)block[0] << 32);
        mix(grid[1] | (unsigned long long)block[1] << 32);
        mix(grid[2] | (unsigned long long)block[2] << 32);
        mix(shared_bytes);
        int in_order[] = {0, (add<Parameters>((const void *)__builtin_addressof(values)), 0)...};
        (void)in_order;
    }

    void mix(unsigned long long word) {
        fingerprint = (fingerprint ^ word) * 0x9e3779b97f4a7c15ULL;
        fingerprint = (fingerprint ^ fingerprint >> 32) * 0xd6e8feb86659fd93ULL;
        fingerprint ^= fingerprint >> 29;
    }

    void start() {
        void *addresses[GPUTUNE_MOST_ARGUMENTS];
        for (unsigned index = 0; index < argument_count; index++)
            addresses[index] = bytes + arguments[index].offset;
        /* As after chevrons, a failure is left for cudaGetLastError. */
        (void)cudaLaunchKernel(kernel, grid_size(), block_size(), addresses, shared_bytes, (cudaStream_t)stream);
    }

    template <class T> void add(const void *value, const char *name = nullptr) {
        typedef typename std::remove_pointer<T>::type target;
        constexpr bool is_pointer = std::is_pointer<T>::value;
        constexpr gputune_type type = element_of<target>::value;
        unsigned offset = (used_bytes + alignof(T) - 1) / alignof(T) * alignof(T);
        __builtin_memcpy(bytes + offset, value, sizeof(T));
        constexpr bool may_have_padding = std::is_class<T>::value && std::is_trivially_copyable<T>::value;
        clear_padding((T *)(bytes + offset), std::integral_constant<bool, may_have_padding>());
        arguments[argument_count++] = {(unsigned short)offset,        sizeof(T), type, is_pointer,
                                       !std::is_const<target>::value, name};
        used_bytes = offset + sizeof(T);

        bool is_one_float = !is_pointer && type >= GPUTUNE_HALF && std::is_floating_point<T>::value;
        for (size_t done = 0; done < sizeof(T); done += 8) {
            unsigned long long word = 0;
            __builtin_memcpy(&word, bytes + offset + done, sizeof(T) - done < 8 ? sizeof(T) - done : 8);
            mix(is_one_float ? word << (65 - 8 * (sizeof(T) < 8 ? sizeof(T) : 8)) == 0 : word);
        }
    }
};

} // namespace gputune
