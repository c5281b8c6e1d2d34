// Dynamic shared memory past 48 KiB needs an opt-in for each variant; past the device's limit it is infeasible.
// first: "ok" in status(CHUNK=32768) and status(CHUNK=131072) == {"infeasible"}
// first: {v["config"]["unroll"] for v in site["variants"]} >= {1, 4}
#include "../case.h"
#pragma nv_diag_suppress 20199

#define CHUNK 16384

__global__ void swap_pairs(const float *in, float *out) {
    extern __shared__ float stage[];
    size_t base = size_t(blockIdx.x) * CHUNK;
#pragma gputune unroll(1, 4)
    for (int i = threadIdx.x; i < CHUNK; i += blockDim.x)
        stage[i] = in[base + i];
    __syncthreads();
    for (int i = threadIdx.x; i < CHUNK; i += blockDim.x)
        out[base + i] = stage[i ^ 1];
}

int main() {
    const int n = 1 << 23;
    auto in = random_values<float>(n, 1);
    float *din = to_device(in), *dout = to_device(std::vector<float>(n));
    size_t bytes = CHUNK * sizeof(float);
    CHECK(cudaFuncSetAttribute(swap_pairs, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
#pragma gputune param(CHUNK: 2048, 32768, 131072)
    swap_pairs<<<n / CHUNK, 256, bytes>>>(din, dout);
    return finish(matches(dout, n, [&](size_t i) { return in[i ^ 1]; }));
}
