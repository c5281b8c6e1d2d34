// The sum of an array, by three algorithms. They differ in their kernels and in how many launches they make, so the
// site is a host function. Partial sums differ by design and are scratch; the returned total is what must match.
#include "sample.h"

enum algorithm { tree_of_passes, two_passes, shuffles_and_atomics };
constexpr int threads = 256;

__device__ float block_sum_by_tree(float own) {
    __shared__ float sums[threads];
    sums[threadIdx.x] = own;
    for (int half = threads / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    __syncthreads();
    return sums[0];
}

__device__ float strided_sum(const float *values, int count) {
    float own = 0;
    for (int i = blockIdx.x * threads + threadIdx.x; i < count; i += gridDim.x * threads)
        own += values[i];
    return own;
}

__global__ void sum_each_block(const float *values, int count, float *sums) {
    float sum = block_sum_by_tree(strided_sum(values, count));
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

__global__ void add_each_warp(const float *values, int count, float *total) {
    float own = strided_sum(values, count);
    for (int distance = 16; distance; distance /= 2)
        own += __shfl_down_sync(~0U, own, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, own);
}

// `partial` has room for count / 128 floats.
#pragma gputune param(method: tree_of_passes..shuffles_and_atomics) param(blocks: 128..2048 by *4)
#pragma gputune require(method != tree_of_passes || blocks == 128) scratch(partial)
float sum(const float *values, int count, float *partial, int method = tree_of_passes, int blocks = 128) {
    switch (method) {
    case tree_of_passes:
        for (int sums; (sums = (count + threads - 1) / threads) > 1; count = sums) {
            sum_each_block<<<sums, threads>>>(values, count, partial);
            values = partial;
            partial += sums;
        }
        sum_each_block<<<1, threads>>>(values, count, partial);
        break;
    case two_passes:
        sum_each_block<<<blocks, threads>>>(values, count, partial + 1);
        sum_each_block<<<1, threads>>>(partial + 1, blocks, partial);
        break;
    case shuffles_and_atomics:
        check(cudaMemsetAsync(partial, 0, sizeof(float)));
        add_each_warp<<<blocks, threads>>>(values, count, partial);
        break;
    }
    float total;
    check(cudaMemcpy(&total, partial, sizeof total, cudaMemcpyDeviceToHost));
    return total;
}

int main() {
    const int count = 30000001;
    std::vector<float> values = random_values<float>(count, 1, 1);
    double expected = 0;
    for (float value : values)
        expected += value;

    float total = sum(to_device(values), count, to_device(std::vector<float>(count / 128)));
    return report(to_device(std::vector<float>{total}), {float(expected)}, 1e-4);
}
