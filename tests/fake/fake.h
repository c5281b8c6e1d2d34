/* A GPU made of the CPU, for tests. Its libcuda.so.1 has the driver's calls and the few runtime calls that test
 * programs make. A module is a shared library, with a list of its symbols beside it. Variables named CUDA_FAKE_... set
 * it up. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#define FAKE_SIGNATURE "fake"

struct fake_image {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t payload_size;
    char signature[8], path[1024];
};

struct fake_index {
    unsigned x, y, z;
};

struct fake_thread {
    struct fake_index thread, block, block_size, grid_size;
};

#ifdef __cplusplus
extern "C" {
#endif
extern __thread struct fake_thread fake_thread;
/* The GPU's clock, which only kernels advance. */
extern double fake_clock_us;

/* The number in a variable of the environment, or `otherwise`. */
long long fake_setting(const char *name, long long otherwise);
#ifdef __cplusplus
}
#endif
