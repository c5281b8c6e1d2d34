// What a launch costs the host: plain, with a winner that is compiled in, and with one that is compiled on demand.
// usage: launch ROUNDS    prints a line for each burst of launches; with 0 it only times one tuned site's first launch
#include "../../cases/case.h"
#include "clock.h"

extern "C" long long counted_allocations();
extern "C" long long counted_locks();

// The original leaves nearly all of the GPU idle, so that a variant wins.
#define BLOCK 32
#define ITEMS 1024

// Far fewer launches than the driver's queue holds, so that none waits for the GPU.
const int burst = 200;

template <int block, int items> __device__ void add_one(const float *input, float *output, int n) {
#pragma unroll 1
    for (int item = 0; item < items; item++) {
        const int i = (blockIdx.x * items + item) * block + threadIdx.x;
        if (i < n)
            output[i] = input[i] + 1;
    }
}

__global__ void fixed(const float *input, float *output, int n) {
    add_one<256, 1>(input, output, n);
}

__global__ void varied(const float *input, float *output, int n) {
    add_one<BLOCK, ITEMS>(input, output, n);
}

static void launch_plain(const float *input, float *output, int n) {
    fixed<<<(n - 1) / 256 + 1, 256>>>(input, output, n);
}

static void launch_compiled_in(const float *input, float *output, int n) {
#pragma gputune name(compiled_in) param(BLOCK: 128, 256) param(ITEMS: 1, 2)
    varied<<<(n - 1) / (BLOCK * ITEMS) + 1, BLOCK>>>(input, output, n);
}

static void launch_on_demand(const float *input, float *output, int n) {
#pragma gputune name(on_demand) param(BLOCK: 64..512 by 64) param(ITEMS: 1..8)
    varied<<<(n - 1) / (BLOCK * ITEMS) + 1, BLOCK>>>(input, output, n);
}

struct way {
    const char *name;
    void (*launch)(const float *input, float *output, int n);
};

static void time_burst(const way &way, const float *input, float *output, int n) {
    CHECK(cudaDeviceSynchronize());
    const long long allocations = counted_allocations(), locks = counted_locks(), start_ns = now_ns();
    for (int i = 0; i < burst; i++)
        way.launch(input, output, n);
    const double elapsed_ns = now_ns() - start_ns;
    const double allocated = counted_allocations() - allocations, locked = counted_locks() - locks;
    printf("%s %.1f %.3f %.3f\n", way.name, elapsed_ns / burst, allocated / burst, locked / burst);
}

int main(int count, char **words) {
    const int n = 32768, rounds = count > 1 ? atoi(words[1]) : 0;
    auto values = random_values<float>(n, 1);
    float *input = to_device(values), *output = to_device(std::vector<float>(n));
    CHECK(cudaDeviceSynchronize());
    const long long start_ns = now_ns();
    launch_compiled_in(input, output, n);
    printf("first_launch_ns %lld\n", now_ns() - start_ns);

    const way ways[] = {{"plain", launch_plain}, {"compiled_in", launch_compiled_in}, {"on_demand", launch_on_demand}};
    for (int round = 0; round < rounds; round++)
        for (int turn = 0; turn < 3; turn++)
            time_burst(ways[(round + turn) % 3], input, output, n);
    return finish(matches(output, n, [&](size_t i) { return values[i] + 1; }));
}
