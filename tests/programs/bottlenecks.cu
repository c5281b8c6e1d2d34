// Kernels with one planted bottleneck each. Where a value of the param removes it, that value is not the one written.
#include "harness.h"

#define THREADS 256
#define PAD 0
#define LANES 1
#define RESERVED_KB 47
#define MIN_BLOCKS 8
#define BRANCH_WIDTH 1
#define BLOCKS 8

__global__ void dram(const float4 *in, float4 *out) {
    out[thread_index()] = in[thread_index()];
}

// 8 MiB, read 64 times past L1.
__global__ void l2(const uint4 *in, unsigned *out) {
    unsigned sum = 0;
#pragma unroll 8
    for (unsigned round = 0; round < 64; round++) {
        uint4 value = __ldcg(&in[(thread_index() + round * 8192) % (1 << 19)]);
        sum += value.x ^ value.y ^ value.z ^ value.w;
    }
    out[thread_index()] = sum;
}

__global__ void conflicts(const unsigned *in, unsigned *out) {
    __shared__ volatile unsigned tile[32][32 + PAD];
    for (int cell = threadIdx.x; cell < 1024; cell += blockDim.x)
        tile[cell / 32][cell % 32] = in[cell];
    __syncthreads();
    unsigned sum = 0;
    for (int round = 0; round < 128; round++)
        sum += tile[threadIdx.x % 32][round % 32];
    out[thread_index()] = sum;
}

// With one lane to a row, a warp reads 32 rows at once.
__global__ void uncoalesced(const unsigned *in, unsigned *out, int columns) {
    size_t row = thread_index() / LANES;
    unsigned sum = 0;
    for (int column = threadIdx.x % LANES; column < columns; column += LANES)
        sum += in[row * columns + column];
    for (int distance = LANES / 2; distance; distance /= 2)
        sum += __shfl_xor_sync(~0U, sum, distance);
    if (threadIdx.x % LANES == 0)
        out[row] = sum;
}

// Each warp follows one chain of links through 256 MiB.
__global__ void latency(const unsigned *next, unsigned *out) {
    unsigned at = thread_index() / 32 * 2039;
    for (int step = 0; step < 100; step++)
        at = next[at];
    out[thread_index()] = at;
}

// The launch reserves shared memory that the kernel never uses.
__global__ void occupancy(const float4 *in, float4 *out) {
    out[thread_index()] = in[thread_index()];
}

__global__ void __launch_bounds__(256, MIN_BLOCKS) spills(const float *in, float *out, int rounds) {
    float live[64], sum = 0;
#pragma unroll
    for (int index = 0; index < 64; index++)
        live[index] = in[threadIdx.x + 256 * index];
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int index = 0; index < 64; index++)
            live[index] = 0.5F * live[index] + 0.25F * live[(index + 17) % 64];
#pragma unroll
    for (int index = 0; index < 64; index++)
        sum += live[index];
    out[thread_index()] = sum;
}

template <int Branch> __device__ float take_branch(int branch, float value, int rounds) {
    if (branch != Branch)
        return take_branch<Branch - 1>(branch, value, rounds);
#pragma unroll 16
    for (int round = 0; round < rounds; round++)
        value = value * (0.5F + Branch / 32.0F) + Branch;
    return value;
}
template <> __device__ float take_branch<-1>(int, float value, int) {
    return value;
}

// BRANCH_WIDTH neighbouring threads take the same one of eight branches.
__global__ void divergence(const float *in, float *out, int rounds) {
    int branch = threadIdx.x / BRANCH_WIDTH % 8;
    int place = threadIdx.x / (8 * BRANCH_WIDTH) * BRANCH_WIDTH + threadIdx.x % BRANCH_WIDTH;
    int item = blockIdx.x * 256 + branch * 32 + place;
    out[item] = take_branch<7>(branch, in[item], rounds);
}

// 2,048 FLOP for each thread, and four more.
template <class Real> __global__ void arithmetic(const float *in, float *out, Real factor) {
    Real first = in[thread_index()], second = first + 1, third = factor, fourth = 3;
#pragma unroll
    for (int round = 0; round < 256; round++)
        first = first * factor + second, second = second * factor + third, third = third * factor + fourth,
        fourth = fourth * factor + first;
    out[thread_index()] = first + second + third + fourth;
}

__global__ void few_blocks(const float4 *in, float4 *out, int count) {
    for (int index = thread_index(); index < count; index += gridDim.x * blockDim.x)
        out[index] = in[index];
}

// One member of each struct of four: as many sectors to a load as `dram` has, and a quarter of the use.
__global__ void structs(const float4 *in, float *out) {
    out[thread_index()] = in[thread_index()].x;
}

int main() {
    const int words = 1 << 26, threads = 1 << 20;
    std::vector<unsigned> links(words);
    for (unsigned index = 0; index < words; index++)
        links[index] = (index * 1664525 + 1013904223) % words;
    unsigned *next = to_device(links), *sums = to_device(std::vector<unsigned>(threads));
    float *in = to_device(counting<float>(words, 1)), *copy = to_device(std::vector<float>(words));
    float *out = to_device(std::vector<float>(threads));

#pragma gputune param(THREADS: 128, 256)
    dram<<<words / 4 / THREADS, THREADS>>>((float4 *)in, (float4 *)copy);
#pragma gputune param(THREADS: 128, 256)
    l2<<<threads / THREADS, THREADS>>>((uint4 *)next, sums);
#pragma gputune param(PAD: 0, 1)
    conflicts<<<threads / 256, 256>>>(next, sums);
#pragma gputune param(LANES: 1, 4, 32)
    uncoalesced<<<words / 256 * LANES / 256, 256>>>(next, sums, 256);
#pragma gputune param(THREADS: 128, 256)
    latency<<<threads / THREADS, THREADS>>>(next, sums);
#pragma gputune param(RESERVED_KB: 1, 47)
    occupancy<<<words / 4 / 128, 128, RESERVED_KB * 1024>>>((float4 *)in, (float4 *)copy);
#pragma gputune param(MIN_BLOCKS: 2, 8)
    spills<<<threads / 256, 256>>>(in, out, 16);
#pragma gputune param(BRANCH_WIDTH: 1, 32)
    divergence<<<threads / 256, 256>>>(in, out, 512);
#pragma gputune param(THREADS: 128, 256) name(fp32)
    arithmetic<<<threads / THREADS, THREADS>>>(in, out, 0.125F);
#pragma gputune param(THREADS: 128, 256) name(fp64)
    arithmetic<<<threads / THREADS, THREADS>>>(in, out, 0.125);
#pragma gputune param(BLOCKS: 8, 64, 1024)
    few_blocks<<<BLOCKS, 1024>>>((float4 *)in, (float4 *)copy, words / 4);
#pragma gputune param(THREADS: 128, 256)
    structs<<<words / 4 / THREADS, THREADS>>>((float4 *)in, copy);
    return cudaDeviceSynchronize();
}
