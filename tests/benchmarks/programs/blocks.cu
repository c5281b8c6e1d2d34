// Prints a line for each kernel, size and block: "time KERNEL ITEMS BLOCK_X BLOCK_Y IS_API_CHOICE MICROSECONDS".
// With an argument it times nothing, and launches some once each for a profiler: "counted KERNEL ITEMS BLOCK_X
// BLOCK_Y".
#include "block_kernels.cuh"
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

struct kernel {
    const char *name;
    void (*function)(arguments);
    bool is_square;
};

#define NAMED(name) #name, name
static const kernel kernels[] = {
    {NAMED(constant), false},
    {NAMED(triad), false},
    {NAMED(wide_copy), false},
    {NAMED(double_scale), false},
    {NAMED(structs), false},
    {NAMED(filter), false},
    {NAMED(gather), false},
    {NAMED(scatter_add), false},
    {NAMED(chase), false},
    {NAMED(bisect), false},
    {NAMED(single_polynomial), false},
    {NAMED(double_polynomial), false},
    {NAMED(option_price), false},
    {NAMED(double_functions), false},
    {NAMED(hashing), false},
    {NAMED(state_32), false},
    {NAMED(state_72), false},
    {NAMED(state_140), false},
    {NAMED(local_table), false},
    {NAMED(collatz), false},
    {NAMED(ragged_rows), false},
    {NAMED(warp_total), false},
    {NAMED(block_total), false},
    {NAMED(tree_maximum), false},
    {NAMED(shared_bins), false},
    {NAMED(shared_lookup), false},
    {NAMED(nearest_centre), false},
    {NAMED(tiled_potential), false},
    {NAMED(outer_product), true},
    {NAMED(transpose), true},
    {NAMED(by_columns), true},
    {NAMED(halve), true},
    {NAMED(laplacian), true},
    {NAMED(box_blur), true},
    {NAMED(rotate), true},
    {NAMED(thin_product), true},
    {NAMED(julia), true},
    {NAMED(ripples), true},
};
static const int sides[] = {130, 360, 1000, 2800};

__global__ void prepare(float *values, int count) {
    for (int i = threadIdx.x + blockIdx.x * blockDim.x; i < count; i += blockDim.x * gridDim.x)
        values[i] = 1 + scramble(i) % 7;
}

// Holds the stream while the host queues a launch and its events.
__global__ void delay() {
    for (long long began = clock64(); clock64() - began < 100000;)
        continue;
}

static void launch(const kernel &kernel, const arguments &given, dim3 block) {
    dim3 extent = kernel.is_square ? dim3(given.side, given.side) : dim3(given.n);
    kernel.function<<<dim3((extent.x + block.x - 1) / block.x, (extent.y + block.y - 1) / block.y), block>>>(given);
}

static void print_time(const kernel &kernel, const arguments &given, dim3 block, bool is_api_choice) {
    static cudaEvent_t began, ended;
    std::vector<float> times_ms(15);
    if (!began)
        cudaEventCreate(&began), cudaEventCreate(&ended);
    launch(kernel, given, block);
    for (float &time_ms : times_ms) {
        delay<<<1, 1>>>();
        cudaEventRecord(began);
        launch(kernel, given, block);
        cudaEventRecord(ended);
        cudaEventSynchronize(ended);
        cudaEventElapsedTime(&time_ms, began, ended);
    }
    std::sort(times_ms.begin(), times_ms.end());
    printf("time %s %d %u %u %d %.2f\n", kernel.name, given.n, block.x, block.y, is_api_choice,
           1e3 * times_ms[times_ms.size() / 2]);
}

// Those of a directive without a param.
static std::vector<dim3> blocks_of(const kernel &kernel) {
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, kernel.function);
    std::vector<dim3> blocks;
    for (int x = 8; x <= (kernel.is_square ? 256 : 1024); x *= 2)
        for (int y = 1; y <= (kernel.is_square ? 32 : 1); y *= 2)
            if (x * y >= 32 && x * y <= attributes.maxThreadsPerBlock)
                blocks.emplace_back(x, y);
    return blocks;
}

static void measure(const kernel &kernel, const arguments &given, bool is_profiled) {
    int least_grid, threads;
    for (dim3 block : blocks_of(kernel)) {
        if (!is_profiled) {
            print_time(kernel, given, block, false);
        } else if (!kernel.is_square || block.x == 32) {
            launch(kernel, given, block);
            printf("counted %s %d %u %u\n", kernel.name, given.n, block.x, block.y);
        }
    }
    cudaOccupancyMaxPotentialBlockSize(&least_grid, &threads, kernel.function);
    if (!is_profiled)
        print_time(kernel, given, kernel.is_square ? dim3(32, threads / 32) : dim3(threads), true);
}

int main(int count, char **) {
    const int room = 4 * sides[3] * sides[3];
    float *arrays[3];
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    printf("device %d %d %d %d %zu\n", device.multiProcessorCount, device.maxThreadsPerMultiProcessor,
           device.maxBlocksPerMultiProcessor, device.regsPerMultiprocessor, device.sharedMemPerMultiprocessor);
    for (float *&array : arrays) {
        cudaMalloc(&array, room * sizeof *array);
        prepare<<<1024, 256>>>(array, room);
    }
    for (const kernel &kernel : kernels)
        for (int side : sides)
            measure(kernel, {arrays[0], arrays[1], arrays[2], side * side, side}, count > 1);
    puts(cudaDeviceSynchronize() || cudaGetLastError() ? "FAIL" : "PASS");
}
