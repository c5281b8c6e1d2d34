/* For code that launches with cudaLaunchKernelEx, included after emulation.h: kernels with barriers, shuffles, shared
 * memory and any arguments. Each thread of a block is a coroutine, and runs until it must wait for others.
 * The clock advances with the bytes that __ldcs and __ldg load, so the format that moves least is the fastest. */
#pragma once
#include <functional>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#undef __shared__
#define __shared__ thread_local /* which may be extern, and is static otherwise */
#undef __launch_bounds__
#define __launch_bounds__(...)
#define cudaLaunchKernelEx fake_warps::launch

/* Thrust uses these names for parameters. */
#undef blockDim
#undef gridDim
inline dim3 blockDim, gridDim;

namespace fake_warps {

constexpr unsigned most_threads = 1024, lanes = 32, stack_bytes = 1 << 16;
constexpr double launch_us = 2, us_per_byte = 0.05;

struct barrier {
    unsigned waiting, generation;
};

struct block {
    void *resumption[most_threads + 1][5]; /* the last is the scheduler's */
    bool has_stack[most_threads], has_ended[most_threads];
    barrier of_block, of_warp[most_threads / lanes];
    unsigned long long offers[2][most_threads];
    unsigned long long progress;
    std::function<void()> kernel;
};

inline block running;

/* swapcontext would make a system call at each switch. */
__attribute__((noinline)) inline void resume(unsigned thread) {
    __builtin_longjmp(running.resumption[thread], 1);
}

__attribute__((noinline)) inline void yield() {
    if (!__builtin_setjmp(running.resumption[threadIdx.x]))
        resume(most_threads);
}

inline void live() {
    for (;; yield()) {
        running.kernel();
        running.has_ended[threadIdx.x] = true;
        running.progress++;
    }
}

__attribute__((noinline)) inline void step(unsigned thread) {
    static ucontext_t beginning;
    threadIdx.x = thread;
    if (__builtin_setjmp(running.resumption[most_threads]))
        return;
    if (running.has_stack[thread])
        resume(thread);
    running.has_stack[thread] = true;
    getcontext(&beginning);
    beginning.uc_stack = {malloc(stack_bytes), 0, stack_bytes};
    makecontext(&beginning, live, 0);
    setcontext(&beginning);
}

inline void run_block() {
    memset(running.has_ended, 0, sizeof running.has_ended);
    for (bool is_over = false; !is_over;) {
        unsigned long long earlier = running.progress;
        is_over = true;
        for (unsigned thread = 0; thread < blockDim.x; thread++) {
            if (!running.has_ended[thread])
                step(thread);
            is_over &= running.has_ended[thread];
        }
        if (running.progress == earlier)
            fputs("fake GPU: some threads wait for others that have ended\n", stderr), abort();
    }
}

inline void await(barrier &at, unsigned threads) {
    unsigned generation = at.generation;
    running.progress++;
    if (++at.waiting == threads)
        at = {0, generation + 1};
    while (at.generation == generation)
        yield();
}

/* Returns what each lane of the warp gave. Turns alternate between two sets of offers, since a lane may be one exchange
 * ahead of another. */
template <class T> const unsigned long long *exchange(T value) {
    static_assert(sizeof value <= sizeof **running.offers);
    unsigned warp = threadIdx.x / lanes;
    unsigned long long *offers = running.offers[running.of_warp[warp].generation % 2];
    offers[threadIdx.x] = 0;
    memcpy(&offers[threadIdx.x], &value, sizeof value);
    await(running.of_warp[warp], lanes);
    return offers + warp * lanes;
}

template <class T> T shuffle(T value, unsigned source) {
    const unsigned long long *offers = exchange(value);
    if (source < lanes)
        memcpy(&value, &offers[source], sizeof value);
    return value;
}

/* Blocks run from the last to the first, so that nothing comes to rely on their order. */
template <class... Parameters, class... Arguments>
cudaError_t launch(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...), Arguments... arguments) {
    running.kernel = [&] { kernel(arguments...); };
    blockDim = config->blockDim;
    gridDim = config->gridDim;
    fake_clock_us += launch_us;
    for (blockIdx.x = gridDim.x; blockIdx.x--;)
        run_block();
    return gridDim.x ? cudaSuccess : cudaErrorInvalidConfiguration;
}

} // namespace fake_warps

__attribute__((weak)) thread_local double dynamic_shared[1 << 15];

template <class Kernel> cudaError_t cudaFuncSetAttribute(Kernel *, cudaFuncAttribute, size_t bytes) {
    return bytes <= sizeof dynamic_shared ? cudaSuccess : cudaErrorInvalidValue;
}

template <class Kernel> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, Kernel *) {
    attributes->ptxVersion = int(fake_setting("CUDA_FAKE_PTX_VERSION", 90));
    return cudaSuccess;
}

inline void __syncthreads() {
    fake_warps::await(fake_warps::running.of_block, blockDim.x);
}

inline void __syncwarp() {
    fake_warps::shuffle(0, 0);
}

inline void __threadfence() {}

template <class T> T __shfl_sync(unsigned, T value, int lane) {
    return fake_warps::shuffle(value, lane);
}

template <class T> T __shfl_up_sync(unsigned, T value, unsigned distance) {
    return fake_warps::shuffle(value, threadIdx.x % fake_warps::lanes - distance);
}

template <class T> T __shfl_down_sync(unsigned, T value, unsigned distance) {
    return fake_warps::shuffle(value, threadIdx.x % fake_warps::lanes + distance);
}

template <class T> T __shfl_xor_sync(unsigned, T value, unsigned bits) {
    return fake_warps::shuffle(value, threadIdx.x % fake_warps::lanes ^ bits);
}

inline unsigned __ballot_sync(unsigned, bool vote) {
    const unsigned long long *offers = fake_warps::exchange(vote);
    unsigned votes = 0;
    for (unsigned lane = 0; lane < fake_warps::lanes; lane++)
        votes |= unsigned(offers[lane]) << lane;
    return votes;
}

inline int __popc(unsigned bits) {
    return __builtin_popcount(bits);
}

inline int __popcll(unsigned long long bits) {
    return __builtin_popcountll(bits);
}

template <class T> T __ldcs(const T *address) {
    fake_clock_us += sizeof(T) * fake_warps::us_per_byte;
    return *address;
}

/* Mostly from a cache. */
template <class T> T __ldg(const T *address) {
    fake_clock_us += sizeof(T) * fake_warps::us_per_byte / 16;
    return *address;
}

template <class T> T __ldcg(const T *address) {
    return *address;
}

inline unsigned atomicInc(unsigned *count, unsigned most) {
    unsigned old = *count;
    *count = old >= most ? 0 : old + 1;
    return old;
}

inline int __float_as_int(float value) {
    int bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

inline long long __double_as_longlong(double value) {
    long long bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

inline int min(int first, int second) {
    return first < second ? first : second;
}

inline int max(int first, int second) {
    return first > second ? first : second;
}
