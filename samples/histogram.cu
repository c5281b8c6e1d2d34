// A histogram of bytes, which adds to its output: a trial that ran on the program's own memory would count twice.
// The launch's geometry is a pair of literals, so the directive brings in two new names and says how to use them.
// It also chooses the type in which the bytes are loaded.
#include "sample.h"

#define CHUNK uchar1
constexpr int bin_count = 256;

__global__ void histogram(const unsigned char *bytes, size_t size, unsigned *bins) {
    __shared__ unsigned block_bins[bin_count];
    for (int bin = threadIdx.x; bin < bin_count; bin += blockDim.x)
        block_bins[bin] = 0;
    __syncthreads();

    size_t thread = blockIdx.x * blockDim.x + threadIdx.x, thread_count = gridDim.x * blockDim.x;
    for (size_t i = thread; i < size / sizeof(CHUNK); i += thread_count) {
        CHUNK chunk = reinterpret_cast<const CHUNK *>(bytes)[i];
        for (size_t k = 0; k < sizeof chunk; k++)
            atomicAdd(&block_bins[reinterpret_cast<const unsigned char *>(&chunk)[k]], 1);
    }
    if (thread < size % sizeof(CHUNK))
        atomicAdd(&block_bins[bytes[size - 1 - thread]], 1);
    __syncthreads();

    for (int bin = threadIdx.x; bin < bin_count; bin += blockDim.x)
        atomicAdd(&bins[bin], block_bins[bin]);
}

int main() {
    const size_t size = 50000017;
    std::vector<unsigned char> values = random_values<unsigned char>(size, bin_count, 1);
    std::vector<unsigned> expected(bin_count);
    unsigned char *bytes = to_device(values);
    unsigned *bins = to_device(expected);

#pragma gputune param(CHUNK: uchar1, uchar4, uint4) param(BLOCKS: 128..2048 by *4) param(THREADS: 128, 256, 1024)
#pragma gputune grid(BLOCKS) block(THREADS)
    histogram<<<256, 256>>>(bytes, size, bins);

    for (unsigned char value : values)
        expected[value]++;
    return report(bins, expected, 0);
}
