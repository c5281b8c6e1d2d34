// Seven kernels, each with a mistake that beginners make. `gputune run mistakes.cu` names them all.

// The last block has threads to spare.
#pragma gputune test expect(c: a[i] + b[i])
__global__ void no_bounds_check(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    c[i] = a[i] + b[i];
}

// Every block computes the first 256 elements.
#pragma gputune test expect(y: 2 * x[i])
__global__ void no_block_index(const float *x, float *y, int n) {
    int i = threadIdx.x;
    if (i < n)
        y[i] = 2 * x[i];
}

// 1000 / 256 is 3.
#pragma gputune test size(n: 1000) grid(n / 256)
__global__ void grid_rounded_down(const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = x[i] * x[i];
}

// Two threads read a count, and both write it back one higher.
#pragma gputune test array(counts[100]: 0)
__global__ void no_atomic(const int *values, int *counts, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        counts[values[i]]++;
}

// A thread reads what another warp may not have written yet.
#pragma gputune test require(n % 256 == 0) expect(y: x[i / 256 * 256 + 255 - i % 256])
__global__ void no_barrier(const float *x, float *y, int n) {
    __shared__ float tile[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[threadIdx.x] = x[i];
    y[i] = tile[255 - threadIdx.x];
}

// The sum begins with whatever the memory held.
#pragma gputune test array(x[2 * n]) expect(y: x[2 * i] + x[2 * i + 1])
__global__ void sum_not_cleared(const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; i < n && k < 2; k++)
        y[i] += x[2 * i + k];
}

// The last element has no neighbour.
#pragma gputune test
__global__ void reads_past_the_end(const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = x[i + 1] - x[i];
}
