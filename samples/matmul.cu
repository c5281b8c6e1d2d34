// A tiled matrix product. The params are macros that host and device code share; gtpp follows them into the kernel
// and into the locals that the launch is computed from. A CPU function says what the right answer is.
#include "sample.h"

#define TILE 16 // a block computes TILE x TILE elements
#define ROWS 1  // of which each thread takes ROWS rows
#define COLS 1  // and COLS columns

constexpr int depth = 16; // how far along the sum one step goes
constexpr int threads_x = TILE / COLS;
constexpr int threads_y = TILE / ROWS;

__global__ void matmul(const float *a, const float *b, float *c, int n) {
    __shared__ float a_tile[TILE][depth + 1];
    __shared__ float b_tile[depth][TILE];
    float sums[ROWS][COLS] = {};
    int x = threadIdx.x, y = threadIdx.y;
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;

    for (int step = 0; step < n; step += depth) {
        for (int i = y * threads_x + x; i < TILE * depth; i += threads_x * threads_y) {
            a_tile[i / depth][i % depth] = a[(top + i / depth) * n + step + i % depth];
            b_tile[i / TILE][i % TILE] = b[(step + i / TILE) * n + left + i % TILE];
        }
        __syncthreads();
        for (int k = 0; k < depth; k++)
            for (int row = 0; row < ROWS; row++)
                for (int col = 0; col < COLS; col++)
                    sums[row][col] += a_tile[y + row * threads_y][k] * b_tile[k][x + col * threads_x];
        __syncthreads();
    }
    for (int row = 0; row < ROWS; row++)
        for (int col = 0; col < COLS; col++)
            c[(top + y + row * threads_y) * n + left + x + col * threads_x] = sums[row][col];
}

static void matmul_cpu(const float *a, const float *b, float *c, int n) {
    for (int row = 0; row < n; row++) {
        std::vector<double> sums(n);
        for (int k = 0; k < n; k++)
            for (int col = 0; col < n; col++)
                sums[col] += double(a[row * n + k]) * b[k * n + col];
        for (int col = 0; col < n; col++)
            c[row * n + col] = float(sums[col]);
    }
}

int main() {
    const int n = 1024;
    std::vector<float> host_a = random_values<float>(n * n, 1, 1), host_b = random_values<float>(n * n, 1, 2);
    std::vector<float> host_c(n * n);
    float *a = to_device(host_a), *b = to_device(host_b), *c = to_device(host_c);

    dim3 block(threads_x, threads_y), grid(n / TILE, n / TILE);
#pragma gputune param(TILE: 16, 32, 64) param(ROWS: 1, 2, 4, 8) param(COLS: 1, 2, 4)
#pragma gputune require(n % TILE == 0) reference(matmul_cpu(a, b, c, n))
    matmul<<<grid, block>>>(a, b, c, n);

    matmul_cpu(host_a.data(), host_b.data(), host_c.data(), n);
    return report(c, host_c, 1e-4);
}
