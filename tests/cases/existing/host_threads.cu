// Four host threads meet one site at once. The directive is on the kernel, and names no param.
// first: sum(s["decision"] == "tuned" for s in sites) == 1 and speedup > 1.5
#include "../case.h"
#include <thread>

#pragma gputune
__global__ void increment(int *data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i]++;
}

int main() {
    const int n = 5000001;
    auto start = random_values<int>(n, 1);
    std::vector<int *> buffers = {to_device(start), to_device(start), to_device(start), to_device(start)};
    std::vector<std::thread> threads;
    CHECK(cudaDeviceSynchronize());
    for (int *data : buffers)
        threads.emplace_back([=] {
            for (int k = 0; k < 50; k++)
                increment<<<(n + 31) / 32, 32, 0, cudaStreamPerThread>>>(data, n);
            CHECK(cudaStreamSynchronize(cudaStreamPerThread));
        });
    for (auto &thread : threads)
        thread.join();
    bool ok = true;
    for (int *data : buffers)
        ok &= matches(data, n, [&](size_t i) { return start[i] + 50; });
    return finish(ok);
}
