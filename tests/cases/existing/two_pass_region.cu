// A block of two launches, whose partial sums differ between correct variants, as does the rounding of the total.
// first: best["BLOCKS"] > 8 and "wrong" not in status()
#include "../case.h"

#define THREADS 64
#define BLOCKS 8

__global__ void sum(const float *in, float *out, int n) {
    __shared__ float partial[THREADS];
    float own = 0;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        own += in[i];
    partial[threadIdx.x] = own;
    for (int half = THREADS / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = partial[0];
}

int main() {
    const int n = 1 << 22;
    auto in = random_values<float>(n, 1);
    double expected = 0;
    for (float &value : in)
        expected += value /= 7;
    float *din = to_device(in), *partials = to_device(std::vector<float>(1024)),
          *total = to_device(std::vector<float>(1));
#pragma gputune param(THREADS: 64, 256) param(BLOCKS: 8, 128, 1024) scratch(partials)
    {
        sum<<<BLOCKS, THREADS>>>(din, partials, n);
        sum<<<1, THREADS>>>(partials, total, BLOCKS);
    }
    return finish(fabs(to_host(total, 1)[0] - expected) < 1e-4 * expected);
}
