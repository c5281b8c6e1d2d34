// Heat spreading over a plate, in a time loop. The params are ordinary variables, so there is only one kernel to
// compile. The first launch is tuned on a copy of its memory; the others start the winner straight away.
#include "sample.h"
#include <utility>

__global__ void diffuse(const float *old_heat, float *heat, int width, int height, int rows_per_thread) {
    int x = 1 + blockIdx.x * blockDim.x + threadIdx.x;
    int first = 1 + (blockIdx.y * blockDim.y + threadIdx.y) * rows_per_thread;
    if (x >= width - 1)
        return;
    for (int y = first; y < first + rows_per_thread && y < height - 1; y++) {
        int i = y * width + x;
        heat[i] = 0.2F * (old_heat[i] + old_heat[i - 1] + old_heat[i + 1] + old_heat[i - width] + old_heat[i + width]);
    }
}

static std::vector<float> diffuse_cpu(const std::vector<float> &old_heat, int width, int height) {
    std::vector<float> heat = old_heat;
    for (int y = 1; y < height - 1; y++)
        for (int i = y * width + 1; i < (y + 1) * width - 1; i++)
            heat[i] =
                0.2F * (old_heat[i] + old_heat[i - 1] + old_heat[i + 1] + old_heat[i - width] + old_heat[i + width]);
    return heat;
}

int main() {
    const int width = 4000, height = 3000, steps = 10;
    std::vector<float> expected = random_values<float>(width * height, 100, 1);
    float *old_heat = to_device(expected), *heat = to_device(expected);

    int block_x = 16, block_y = 16, rows_per_thread = 1;
    int block_rows = block_y * rows_per_thread;
    dim3 block(block_x, block_y), grid((width + block_x - 1) / block_x, (height + block_rows - 1) / block_rows);
    for (int step = 0; step < steps; step++) {
#pragma gputune param(block_x: 16..256 by *2) param(block_y: 1, 4, 16) param(rows_per_thread: 1, 4, 8)
        diffuse<<<grid, block>>>(old_heat, heat, width, height, rows_per_thread);
        std::swap(old_heat, heat);
        expected = diffuse_cpu(expected, width, height);
    }
    return report(old_heat, expected, 1e-5);
}
