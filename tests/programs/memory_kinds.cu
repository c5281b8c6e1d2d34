// One launch on each kind of memory, with a struct argument and each kind of device variable. Prints how many ran.
#include "harness.h"
#include <thread>

struct Vector {
    float *host_copy, *values;
    int size;
};

static __device__ float bias;
namespace {
__constant__ float scale;
}
__managed__ int launches;

#define ITEMS 1

__global__ void scaled(const float *in, Vector out) {
    for (int item = 0; item < ITEMS; item++) {
        int i = (blockIdx.x * ITEMS + item) * blockDim.x + threadIdx.x;
        if (i < out.size)
            out.values[i] = scale * in[i] + bias;
        if (bias != 1 || scale != 2 || (i == 0 && launches++ != (1 << 22) - out.size))
            __trap(); // a variable was not copied
    }
}

// Each call has a size of its own, and so is tuned anew.
template <class Allocate> void run_on(Allocate allocate) {
    int size = (1 << 22) - launches;
    std::vector<float> values = counting<float>(size);
    float *in = nullptr, *out = nullptr;
    require_success(allocate(&in, size * sizeof(float)));
    require_success(allocate(&out, size * sizeof(float)));
    require_success(cudaMemcpy(in, values.data(), size * sizeof(float), cudaMemcpyDefault));
    Vector result = {values.data(), out, size};
#pragma gputune param(ITEMS: 2, 4)
    scaled<<<(size + 64 * ITEMS - 1) / (64 * ITEMS), 64>>>(in, result);
    for (float &value : values)
        value = 2 * value + 1;
    if (to_host(out, size) != values)
        exit(1);
}

int main() {
    float one = 1, two = 2;
    require_success(cudaMemcpyToSymbol(bias, &one, sizeof one));
    require_success(cudaMemcpyToSymbol(scale, &two, sizeof two));
    run_on([](float **at, size_t bytes) { return cudaMallocManaged(at, bytes); });
    run_on([](float **at, size_t bytes) { return cudaMallocHost(at, bytes); });
    run_on([](float **at, size_t bytes) { return cudaMallocAsync(at, bytes, 0); });
    std::thread([] { run_on([](float **at, size_t bytes) { return cudaMalloc(at, bytes); }); }).join();
    printf("%d\n", launches);
}
