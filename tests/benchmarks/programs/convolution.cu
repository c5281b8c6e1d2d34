// A 33 x 33 filter over a 2048 x 2048 image. Each block stages its part of the image in shared memory.
#include "../../cases/case.h"
#include "clock.h"

#define BLOCK_X 16
#define BLOCK_Y 16
#define TILE_X 1
#define TILE_Y 1
#define ADJACENT 0 // whether a thread's columns are neighbours, which share loads but can collide in the banks
#define PAD 0
#define ROWS 1 // of the filter in each step; a thread's rows share loads within a step
#define FILTER 33
#define SPAN_X (BLOCK_X * TILE_X + FILTER - 1)
#define SPAN_Y (BLOCK_Y * TILE_Y + FILTER - 1)

__constant__ float weights[FILTER * FILTER];

__global__ void __launch_bounds__(BLOCK_X *BLOCK_Y)
    convolve(const float *__restrict__ image, float *__restrict__ result, int n) {
    __shared__ float staged[SPAN_Y][SPAN_X + PAD];
    const int left = blockIdx.x * BLOCK_X * TILE_X, top = blockIdx.y * BLOCK_Y * TILE_Y, side = n + FILTER - 1;
    for (int i = threadIdx.y * BLOCK_X + threadIdx.x; i < SPAN_Y * SPAN_X; i += BLOCK_X * BLOCK_Y)
        staged[i / SPAN_X][i % SPAN_X] =
            image[min(top + i / SPAN_X, side - 1) * side + min(left + i % SPAN_X, side - 1)];
    __syncthreads();

    const int column = ADJACENT ? threadIdx.x * TILE_X : threadIdx.x, stride = ADJACENT ? 1 : BLOCK_X;
    const int row = threadIdx.y * TILE_Y;
    float sums[TILE_Y][TILE_X] = {};
#pragma unroll 1
    for (int first = 0; first < FILTER; first += ROWS)
#pragma unroll
        for (int down = 0; down < ROWS; down++)
#pragma unroll
            for (int across = 0; across < FILTER; across++) {
                const float weight = weights[(first + down) * FILTER + across];
#pragma unroll
                for (int y = 0; y < TILE_Y; y++)
#pragma unroll
                    for (int x = 0; x < TILE_X; x++)
                        sums[y][x] += weight * staged[row + first + down + y][column + x * stride + across];
            }
#pragma unroll
    for (int y = 0; y < TILE_Y; y++)
#pragma unroll
        for (int x = 0; x < TILE_X; x++)
            if (top + row + y < n && left + column + x * stride < n)
                result[(top + row + y) * n + left + column + x * stride] = sums[y][x];
}

int main() {
    const int n = 2048;
    const int side = n + FILTER - 1;
    auto image = random_values<float>(side * side, 1), filter = random_values<float>(FILTER * FILTER, 2);
    CHECK(cudaMemcpyToSymbol(weights, filter.data(), sizeof weights));
    float *device_image = to_device(image), *device_result = to_device(std::vector<float>(n * n));
    dim3 block(BLOCK_X, BLOCK_Y), grid((n - 1) / (BLOCK_X * TILE_X) + 1, (n - 1) / (BLOCK_Y * TILE_Y) + 1);
    CHECK(cudaDeviceSynchronize());
    const long long start_ns = now_ns();
#pragma gputune param(BLOCK_X: 8, 16, 32, 64) param(BLOCK_Y: 2, 4, 8, 16, 32) param(TILE_X: 1..8) param(TILE_Y: 1..4)
#pragma gputune param(ADJACENT: 0, 1) param(PAD: 0, 1) param(ROWS: 1, 3)
#pragma gputune require(BLOCK_X * BLOCK_Y >= 64 && BLOCK_X * BLOCK_Y <= 1024 && (TILE_X > 1 || ADJACENT == 0))
#pragma gputune require(TILE_X * TILE_Y * ROWS <= 30 && TILE_X * TILE_Y <= 16 && SPAN_Y * (SPAN_X + PAD) * 4 <= 49152)
    convolve<<<grid, block>>>(device_image, device_result, n);
    printf("first_launch_ns %lld\n", now_ns() - start_ns);

    auto result = to_host(device_result, n * n);
    bool ok = true;
    for (int i = n * n - 1; i >= 0; i -= 4099) {
        float sum = 0;
        for (int tap = 0; tap < FILTER * FILTER; tap++)
            sum += filter[tap] * image[(i / n + tap / FILTER) * side + i % n + tap % FILTER];
        ok &= result[i] == sum;
    }
    return finish(ok);
}
