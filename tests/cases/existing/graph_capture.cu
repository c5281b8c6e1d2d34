// A site first met under stream capture must not break the capture; later it is tuned as usual.
// first: any(s["decision"] == "tuned" for s in sites)
#include "../case.h"

__global__ void increment(int *data) {
    data[blockIdx.x * blockDim.x + threadIdx.x]++;
}

static void step(int *data, int n, int threads, cudaStream_t stream) {
#pragma gputune param(threads: 32, 256)
    increment<<<n / threads, threads, 0, stream>>>(data);
}

int main() {
    const int n = 1 << 22;
    auto start = random_values<int>(n, 1);
    int *data = to_device(start);
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    for (int round = 0; round < 2; round++) {
        cudaGraph_t graph;
        cudaGraphExec_t ready;
        CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        step(data, n, 32, stream);
        CHECK(cudaStreamEndCapture(stream, &graph));
        CHECK(cudaGraphInstantiate(&ready, graph));
        CHECK(cudaGraphLaunch(ready, stream));
        step(data, n, 32, stream);
    }
    return finish(matches(data, n, [&](size_t i) { return start[i] + 4; }));
}
