// Times launches in turns, without gputune, and prints each one's median in microseconds.
#pragma once
#include "../../cases/case.h"
#include <algorithm>
#include <functional>

inline float time_us(const std::function<void()> &launch, cudaEvent_t start, cudaEvent_t end) {
    // The first launch keeps the GPU busy while the rest is queued, so the host's latency is not in the time.
    launch();
    CHECK(cudaEventRecord(start));
    launch();
    CHECK(cudaEventRecord(end));
    CHECK(cudaEventSynchronize(end));
    float elapsed_ms;
    CHECK(cudaEventElapsedTime(&elapsed_ms, start, end));
    return 1000 * elapsed_ms;
}

inline int retime(const std::vector<std::function<void()>> &launches) {
    const int rounds = 41;
    cudaEvent_t start, end;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));
    std::vector<std::vector<float>> samples(launches.size());
    for (int round = 0; round < rounds; round++)
        for (size_t turn = 0; turn < launches.size(); turn++) {
            const size_t index = (round + turn) % launches.size();
            samples[index].push_back(time_us(launches[index], start, end));
        }
    for (std::vector<float> &times : samples) {
        std::sort(times.begin(), times.end());
        printf("time_us %.3f\n", times[rounds / 2]);
    }
    return finish(true);
}
