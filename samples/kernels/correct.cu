// Three kernels with no host code. `gputune run correct.cu` tests each, and tunes the last two.
#define TILE 8

#pragma gputune test expect(c: a[i] + b[i])
__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

void sum_cpu(const float *values, float *total, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += values[i];
    *total = sum;
}

#pragma gputune test size(n: 1 << 24) array(total[1]: 0) reference(sum_cpu(values, total, n))
#pragma gputune param(BLOCK: 128..1024 by *2) param(items: 1..64 by *4)
#pragma gputune block(BLOCK) grid(ceil_div(n, BLOCK * items)) shared(BLOCK * sizeof(float))
__global__ void sum(const float *values, float *total, int n) {
    extern __shared__ float partial[];
    float own = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        own += values[i];
    partial[threadIdx.x] = own;
    for (int half = blockDim.x / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        atomicAdd(total, partial[0]);
}

#pragma gputune test size(n: 2048) array(in[n * n], out[n * n]) expect(out: in[i % n * n + i / n])
#pragma gputune param(TILE: 8, 16, 32) block(TILE, TILE)
__global__ void transpose(const float *in, float *out, int n) {
    __shared__ float tile[TILE][TILE + 1];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    if (x < n && y < n)
        tile[threadIdx.y][threadIdx.x] = in[y * n + x];
    __syncthreads();
    x = blockIdx.y * TILE + threadIdx.x;
    y = blockIdx.x * TILE + threadIdx.y;
    if (x < n && y < n)
        out[y * n + x] = tile[threadIdx.x][threadIdx.y];
}
