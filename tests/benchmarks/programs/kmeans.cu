// The assignment step of k-means: the nearest of 1,024 centres for each of 250,000 points, in 16 dimensions.
#include "../../cases/case.h"

#define BLOCK 128
#define POINTS 1 // in each thread's registers
#define LANES 1  // threads that hold the same points and divide the centres among them
#define CHUNK 64 // centres in shared memory at a time
#define GROUP 1  // centres in each step of a thread
#define PAD 1
#define DIMENSIONS 16
#define CENTRES 1024
#define BLOCK_POINTS (BLOCK / LANES * POINTS)

__global__ void __launch_bounds__(BLOCK)
    assign(const float *__restrict__ points, const float *__restrict__ centres, int *__restrict__ labels, int n) {
    __shared__ __align__(16) float staged[CHUNK][DIMENSIONS + PAD];
    const int lane = threadIdx.x % LANES, first = blockIdx.x * BLOCK_POINTS + threadIdx.x / LANES;
    float own[POINTS][DIMENSIONS], least[POINTS];
    int nearest[POINTS] = {};
#pragma unroll
    for (int point = 0; point < POINTS; point++) {
        least[point] = 3e38f;
#pragma unroll
        for (int axis = 0; axis < DIMENSIONS; axis++)
            own[point][axis] = points[axis * n + min(first + point * (BLOCK / LANES), n - 1)];
    }
#pragma unroll 1
    for (int base = 0; base < CENTRES; base += CHUNK) {
#pragma unroll 4
        for (int i = threadIdx.x; i < CHUNK * DIMENSIONS; i += BLOCK)
            staged[i / DIMENSIONS][i % DIMENSIONS] = centres[base * DIMENSIONS + i];
        __syncthreads();
#pragma unroll 1
        for (int step = lane; step < CHUNK; step += GROUP * LANES)
#pragma unroll
            for (int member = 0; member < GROUP; member++)
#pragma unroll
                for (int point = 0; point < POINTS; point++) {
                    float distance = 0;
#pragma unroll
                    for (int axis = 0; axis < DIMENSIONS; axis++) {
                        const float difference = own[point][axis] - staged[step + member * LANES][axis];
                        distance += difference * difference;
                    }
                    if (distance < least[point])
                        least[point] = distance, nearest[point] = base + step + member * LANES;
                }
        __syncthreads();
    }
#pragma unroll
    for (int point = 0; point < POINTS; point++) {
#pragma unroll
        for (int offset = 1; offset < LANES; offset *= 2) {
            const float distance = __shfl_xor_sync(~0u, least[point], offset);
            const int centre = __shfl_xor_sync(~0u, nearest[point], offset);
            // The lower number wins a tie, so that all variants agree.
            if (distance < least[point] || (distance == least[point] && centre < nearest[point]))
                least[point] = distance, nearest[point] = centre;
        }
        if (lane == 0 && first + point * (BLOCK / LANES) < n)
            labels[first + point * (BLOCK / LANES)] = nearest[point];
    }
}

static int nearest_centre(const float *point, int stride, const std::vector<float> &centres) {
    float least = INFINITY;
    int nearest = 0;
    for (int centre = 0; centre < CENTRES; centre++) {
        float distance = 0;
        for (int axis = 0; axis < DIMENSIONS; axis++) {
            const float difference = point[axis * stride] - centres[centre * DIMENSIONS + axis];
            distance += difference * difference;
        }
        if (distance < least)
            least = distance, nearest = centre;
    }
    return nearest;
}

int main() {
    const int n = 250000;
    auto points = random_values<float>(DIMENSIONS * n, 1), centres = random_values<float>(CENTRES * DIMENSIONS, 2);
    float *device_points = to_device(points), *device_centres = to_device(centres);
    int *device_labels = to_device(std::vector<int>(n, -1));
#pragma gputune param(BLOCK: 64..512 by *2) param(POINTS: 1..6) param(LANES: 1..8 by *2) param(CHUNK: 64..512 by *2)
#pragma gputune param(GROUP: 1, 2, 4) param(PAD: 0, 1, 4)
#pragma gputune require(POINTS * GROUP <= 8 && BLOCK * POINTS <= 2048 && CHUNK * (DIMENSIONS + PAD) * 4 <= 49152)
    assign<<<(n - 1) / BLOCK_POINTS + 1, BLOCK>>>(device_points, device_centres, device_labels, n);

    auto labels = to_host(device_labels, n);
    bool ok = true;
    for (int i = n - 1; i >= 0; i -= 997)
        ok &= labels[i] == nearest_centre(&points[i], n, centres);
    return finish(ok);
}
