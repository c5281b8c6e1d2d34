// Memory reached through a struct, through pointers stored on the device, and from a stream-ordered pool.
// first: best["threads"] > 32
#include "../case.h"

struct batch {
    float **rows;
    const float *bias;
    int length;
};

__global__ void add_bias(batch b) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < b.length)
        b.rows[blockIdx.y][i] += b.bias[i];
}

int main() {
    const int length = 1 << 21;
    auto row = random_values<float>(length, 1), bias = random_values<float>(length, 2);
    std::vector<float *> rows = {to_device(row), to_device(row), to_device(row)};
    cudaStream_t stream;
    float *pool;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaMallocAsync(&pool, (length + 64) * sizeof(float), stream));
    batch b = {to_device(rows), pool + 64, length};
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpyAsync(pool + 64, bias.data(), length * sizeof(float), cudaMemcpyHostToDevice, stream));
    unsigned threads = 32;
    dim3 grid((length + threads - 1) / threads, rows.size());
#pragma gputune param(threads: 32, 128, 512)
    add_bias<<<grid, threads, 0, stream>>>(b);
    bool ok = true;
    for (float *result : rows)
        ok &= matches(result, length, [&](size_t i) { return row[i] + bias[i]; });
    return finish(ok);
}
