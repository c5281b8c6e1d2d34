// 3,000 launches, each with another size and step number: tuning stays within one budget.
// first: sum(s["tuning_s"] for s in sites) < 11 and len(sites) < 300
#include "../case.h"

__global__ void add_step(int *data, int step, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] += step;
}

int main() {
    const int steps = 3000, chunk = 256;
    auto start = random_values<int>(steps * chunk, 1);
    int *data = to_device(start), threads = 32;
    for (int step = 1; step <= steps; step++) {
        int n = step * chunk;
#pragma gputune param(threads: 32, 128, 512)
        add_step<<<(n + threads - 1) / threads, threads>>>(data, step, n);
    }
    return finish(matches(data, start.size(), [&](size_t i) {
        int skipped = i / chunk;
        return start[i] + (steps * (steps + 1) - skipped * (skipped + 1)) / 2;
    }));
}
