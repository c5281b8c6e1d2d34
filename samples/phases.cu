// What gputune.h adds to directives: no tuning during a warm-up, the decision in the program's own output, and counters
// around a whole phase. With plain nvcc, and the header's folder after -I, the program runs as written.
#include "sample.h"
#include <gputune.h>

#define BLOCK 32

__global__ void accumulate(const float *step, float *total, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        total[i] += step[i];
}

static void run_phase(const float *step, float *total, int n, int rounds) {
    check(cudaMemset(total, 0, n * sizeof *total));
    for (int round = 0; round < rounds; round++) {
#pragma gputune param(BLOCK: 32..1024 by *2)
        accumulate<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(step, total, n);
    }
}

static void print_traffic(const float *step, float *total, int n, int rounds) {
    const char *metrics[] = {"dram__bytes_read.sum", "dram__bytes_write.sum"};
    double bytes[2];
    gputune_counting outcome;
    do {
        gputune_counters_begin(metrics, 2);
        run_phase(step, total, n, rounds);
        outcome = gputune_counters_end(bytes);
    } while (outcome == GPUTUNE_COUNT_AGAIN);
    if (outcome == GPUTUNE_COUNTED)
        fprintf(stderr, "%d rounds read %.0f MB and wrote %.0f MB\n", rounds, bytes[0] / 1e6, bytes[1] / 1e6);
    else
        fprintf(stderr, "no counters: %s\n", gputune_counters_error());
}

int main() {
    const int n = 1 << 25, rounds = 8;
    std::vector<float> values = random_values<float>(n, 1, 1), expected(values);
    float *step = to_device(values), *total = to_device(values);

    gputune_pause();
    run_phase(step, total, n, 1);
    gputune_resume();
    run_phase(step, total, n, rounds);

    gputune_decision decision = gputune_decision_of("accumulate", 0);
    fprintf(stderr, "blocks have %lld threads\n", gputune_param_of(&decision, "BLOCK", BLOCK));
    print_traffic(step, total, n, rounds);

    for (float &value : expected)
        value *= rounds;
    return report(total, expected, 1e-5);
}
