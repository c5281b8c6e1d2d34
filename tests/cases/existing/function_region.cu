// A host function: the number of launches and their arguments depend on the param, and it updates in place.
// first: site["name"] == "running_sums" and best["BAND"] > 2
#include "../case.h"

#define BAND 2

__global__ void sum_band(int *rows, int first, int width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int row = first; row < first + BAND; row++)
        if (row)
            rows[row * width + i] += rows[(row - 1) * width + i];
}

#pragma gputune param(BAND: 2, 8, 32, 48)
#pragma gputune require(height % BAND == 0)
static int running_sums(int *rows, int height, int width) {
    if (height == 0)
        return 0;
    for (int first = 0; first < height; first += BAND)
        sum_band<<<width / 128, 128>>>(rows, first, width);
    return height;
}

int main() {
    const int height = 512, width = 4096;
    auto rows = random_values<int>(height * width, 1);
    int *data = to_device(rows);
    int done = running_sums(data, height, width);
    for (size_t i = width; i < rows.size(); i++)
        rows[i] += rows[i - width];
    return finish(done == height && matches(data, rows.size(), [&](size_t i) { return rows[i]; }));
}
