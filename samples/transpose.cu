// A matrix transpose through shared memory. The params are constants that become template arguments.
// Compare the bank conflicts of the original and the winner in `gputune log`: they are what the padding is for.
#include "sample.h"

template <int Tile, int Rows, int Padding>
__global__ void transpose(const float *in, float *out, int width, int height) {
    static_assert(Rows <= Tile, "gtpp leaves out the variants that fail this");
    __shared__ float tile[Tile][Tile + Padding];
    int x = threadIdx.x, left = blockIdx.x * Tile, top = blockIdx.y * Tile;
    for (int y = threadIdx.y; y < Tile; y += Rows)
        if (left + x < width && top + y < height)
            tile[y][x] = in[(top + y) * width + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < Tile; y += Rows)
        if (top + x < height && left + y < width)
            out[(left + y) * height + top + x] = tile[x][y];
}

int main() {
    const int width = 4096, height = 4000;
    std::vector<float> values = random_values<float>(width * height, 1, 1), expected(values.size());
    float *in = to_device(values), *out = to_device(expected);

    constexpr int tile = 32, rows = 32, padding = 0;
    dim3 block(tile, rows), grid((width + tile - 1) / tile, (height + tile - 1) / tile);
#pragma gputune param(tile: 32, 64) param(rows: 4..32 by *2) param(padding: 0, 1) tolerance(exact)
    transpose<tile, rows, padding><<<grid, block>>>(in, out, width, height);

    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            expected[x * height + y] = values[y * width + x];
    return report(out, expected, 0);
}
