// Twelve sites, each of which is met at twelve sizes. `sizes NAME [FACTOR]` runs one, with its sizes times the factor.
// The data are small whole numbers where a variant changes the order of a sum, so every variant is exact.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

__global__ void fill(float *values, size_t count) {
    for (size_t i = threadIdx.x + blockIdx.x * blockDim.x; i < count; i += blockDim.x * gridDim.x)
        values[i] = 1 + (unsigned(i) * 2654435761U >> 13) % 7;
}

struct array {
    float *values = nullptr;
    explicit array(size_t count) {
        cudaMalloc(&values, count * sizeof *values);
        fill<<<1024, 256>>>(values, count);
    }
    ~array() {
        cudaFree(values);
    }
};

static int ceil_div(int count, int unit) {
    return (count + unit - 1) / unit;
}

template <int Items> __device__ int item_index(int item) {
    return (blockIdx.x * Items + item) * blockDim.x + threadIdx.x;
}

template <int Items> __global__ void saxpy(const float *x, float *y, int n) {
    for (int item = 0; item < Items; item++)
        if (int i = item_index<Items>(item); i < n)
            y[i] += 2 * x[i];
}

static void run_saxpy(int n) {
    array x(n), y(n);
    constexpr int items = 1;
    int threads = 256;
#pragma gputune param(threads: 32..1024 by *2) param(items: 1, 2, 4, 8)
    saxpy<items><<<ceil_div(n, threads * items), threads>>>(x.values, y.values, n);
}

template <int Items> __global__ void total(const float *in, int *sum, int n) {
    __shared__ int of_block;
    int own = 0;
    of_block = 0;
    __syncthreads();
    for (int item = 0; item < Items; item++)
        if (int i = item_index<Items>(item); i < n)
            own += int(in[i]);
    for (int gap = 16; gap; gap /= 2)
        own += __shfl_down_sync(~0U, own, gap);
    if (threadIdx.x % 32 == 0)
        atomicAdd(&of_block, own);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(sum, of_block);
}

static void run_total(int n) {
    array in(n), sum(1);
    constexpr int items = 1;
    int threads = 256;
#pragma gputune param(threads: 64..1024 by *2) param(items: 1, 4, 8, 16, 64)
    total<items><<<ceil_div(n, threads * items), threads>>>(in.values, (int *)sum.values, n);
}

template <int Items> __global__ void histogram(const float *in, int *bins, int n) {
    __shared__ int own[1024];
    for (int bin = threadIdx.x; bin < 1024; bin += blockDim.x)
        own[bin] = 0;
    __syncthreads();
    for (int item = 0; item < Items; item++)
        if (int i = item_index<Items>(item); i < n)
            atomicAdd(&own[(int(in[i]) * 131 + i) % 1024], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin < 1024; bin += blockDim.x)
        atomicAdd(&bins[bin], own[bin]);
}

static void run_histogram(int n) {
    array in(n), bins(1024);
    constexpr int items = 4;
    int threads = 256;
#pragma gputune param(threads: 128..1024 by *2) param(items: 1..256 by *4)
    histogram<items><<<ceil_div(n, threads * items), threads>>>(in.values, (int *)bins.values, n);
}

template <int Items> __global__ void waves(const float *in, float *out, int n) {
    for (int item = 0; item < Items; item++) {
        if (int i = item_index<Items>(item); i < n) {
            float value = in[i];
            for (int term = 0; term < 24; term++)
                value = __sinf(value) + __expf(-value * value) + 1;
            out[i] = value;
        }
    }
}

static void run_waves(int n) {
    array in(n), out(n);
    constexpr int items = 1;
    int threads = 256;
#pragma gputune param(threads: 32..1024 by *2) param(items: 1, 2, 4)
    waves<items><<<ceil_div(n, threads * items), threads>>>(in.values, out.values, n);
}

template <int Items> __global__ void gather(const float *in, float *out, int n) {
    for (int item = 0; item < Items; item++)
        if (int i = item_index<Items>(item); i < n)
            out[i] = in[__umulhi(i * 2654435761U, n)] + 1;
}

static void run_gather(int n) {
    array in(n), out(n);
    constexpr int items = 1;
    int threads = 256;
#pragma gputune param(threads: 32..1024 by *2) param(items: 1, 4, 16)
    gather<items><<<ceil_div(n, threads * items), threads>>>(in.values, out.values, n);
}

template <int Unroll> __global__ void forces(const float *places, float *out, int n) {
    __shared__ float tile[1024];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float own = i < n ? places[i] + i : 0, force = 0;
    for (int first = 0; first < n; first += blockDim.x) {
        __syncthreads();
        tile[threadIdx.x] = first + threadIdx.x < n ? places[first + threadIdx.x] + (first + threadIdx.x) : 0;
        __syncthreads();
        int count = min(blockDim.x, n - first);
#pragma unroll Unroll
        for (int j = 0; j < count; j++)
            force += rsqrtf((tile[j] - own) * (tile[j] - own) + 1);
    }
    if (i < n)
        out[i] = force;
}

static void run_forces(int n) {
    array places(n), out(n);
    constexpr int unroll = 1;
    int threads = 256;
#pragma gputune param(threads: 32..1024 by *2) param(unroll: 1, 4, 16)
    forces<unroll><<<ceil_div(n, threads), threads>>>(places.values, out.values, n);
}

template <int Tile, int Padding> __global__ void transpose(const float *in, float *out, int n) {
    __shared__ float tile[Tile][Tile + Padding];
    int x = threadIdx.x, left = blockIdx.x * Tile, top = blockIdx.y * Tile;
    for (int y = threadIdx.y; y < Tile; y += blockDim.y)
        if (left + x < n && top + y < n)
            tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < Tile; y += blockDim.y)
        if (top + x < n && left + y < n)
            out[(left + y) * n + top + x] = tile[x][y];
}

static void run_transpose(int n) {
    array in(n * n), out(n * n);
    constexpr int tile = 32, padding = 0;
    int rows = 8;
#pragma gputune param(tile: 16, 32, 64) param(rows: 2..16 by *2) param(padding: 0, 1)
    transpose<tile, padding>
        <<<dim3(ceil_div(n, tile), ceil_div(n, tile)), dim3(tile, rows)>>>(in.values, out.values, n);
}

template <int Tile, int Work> __global__ void matmul(const float *a, const float *b, float *c, int n) {
    __shared__ float left[Tile][Tile], right[Tile][Tile];
    int x = threadIdx.x, column = blockIdx.x * Tile + x, top = blockIdx.y * Tile;
    float sums[Work] = {};
    for (int first = 0; first < n; first += Tile) {
        for (int y = threadIdx.y; y < Tile; y += Tile / Work) {
            left[y][x] = top + y < n && first + x < n ? a[(top + y) * n + first + x] : 0;
            right[y][x] = first + y < n && column < n ? b[(first + y) * n + column] : 0;
        }
        __syncthreads();
        for (int k = 0; k < Tile; k++)
            for (int part = 0; part < Work; part++)
                sums[part] += left[threadIdx.y * Work + part][k] * right[k][x];
        __syncthreads();
    }
    for (int part = 0; part < Work; part++)
        if (int row = top + threadIdx.y * Work + part; row < n && column < n)
            c[row * n + column] = sums[part];
}

static void run_matmul(int n) {
    array a(n * n), b(n * n), c(n * n);
    constexpr int tile = 16, work = 1;
    dim3 grid(ceil_div(n, tile), ceil_div(n, tile)), block(tile, tile / work);
#pragma gputune param(tile: 8, 16, 32, 64) param(work: 1, 2, 4, 8)
    matmul<tile, work><<<grid, block>>>(a.values, b.values, c.values, n);
}

__global__ void stencil(const float *in, float *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + 4 * in[i];
}

static void run_stencil(int n) {
    array in(n * n), out(n * n);
#pragma gputune
    stencil<<<dim3(ceil_div(n, 16), ceil_div(n, 16)), dim3(16, 16)>>>(in.values, out.values, n);
}

template <int Rows> __global__ void blur(const float *in, float *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, top = blockIdx.y * Rows;
    float sums[Rows] = {};
    if (x >= n)
        return;
#pragma unroll
    for (int y = 0; y < Rows + 8; y++) {
        for (int tap = 0; tap < 9; tap++) {
            float value = in[min(top + y, n - 1) * n + min(x + tap, n - 1)];
            for (int row = 0; row < Rows; row++)
                sums[row] += y >= row && y - row < 9 ? value * (1 + tap + y - row) : 0;
        }
    }
    for (int row = 0; row < Rows && top + row < n; row++)
        out[(top + row) * n + x] = sums[row];
}

static void run_blur(int n) {
    array in(n * n), out(n * n);
    constexpr int rows = 1;
    int threads = 128;
#pragma gputune param(threads: 32..256 by *2) param(rows: 1..16 by *2)
    blur<rows><<<dim3(ceil_div(n, threads), ceil_div(n, rows)), threads>>>(in.values, out.values, n);
}

__global__ void mandelbrot(float *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, step = 0;
    if (x >= n || y >= n)
        return;
    for (double real = 0, imaginary = 0; step < 200 && real * real + imaginary * imaginary < 4; step++) {
        double next = real * real - imaginary * imaginary + 3.0 * x / n - 2;
        imaginary = 2 * real * imaginary + 3.0 * y / n - 1.5;
        real = next;
    }
    out[y * n + x] = step;
}

static void run_mandelbrot(int n) {
    array out(n * n);
#pragma gputune
    mandelbrot<<<dim3(ceil_div(n, 16), ceil_div(n, 16)), dim3(16, 16)>>>(out.values, n);
}

template <int Lanes> __global__ void gemv(const float *matrix, const float *x, float *y, int rows, int columns) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / Lanes;
    float sum = 0;
    for (int column = threadIdx.x % Lanes; row < rows && column < columns; column += Lanes)
        sum += matrix[row * columns + column] * x[column];
    for (int gap = Lanes / 2; gap; gap /= 2)
        sum += __shfl_down_sync(~0U, sum, gap);
    if (row < rows && threadIdx.x % Lanes == 0)
        y[row] = sum;
}

// Its two sizes vary apart from each other.
static void run_gemv(int rows) {
    static const int widths[] = {40, 130, 400};
    static int turn;
    int columns = widths[turn++ % 3], threads = 256;
    array matrix(rows * columns), x(columns), y(rows);
    constexpr int lanes = 32;
#pragma gputune param(lanes: 1..32 by *2) param(threads: 64, 256, 1024)
    gemv<lanes><<<ceil_div(rows * lanes, threads), threads>>>(matrix.values, x.values, y.values, rows, columns);
}

static const struct {
    const char *name;
    void (*run)(int size);
    double smallest, largest;
} sites[] = {
    {"saxpy", run_saxpy, 2e4, 3e7},          {"total", run_total, 2e4, 5e7},
    {"histogram", run_histogram, 2e4, 5e7},  {"waves", run_waves, 1e4, 2e7},
    {"gather", run_gather, 2e4, 2e7},        {"forces", run_forces, 500, 6e4},
    {"transpose", run_transpose, 150, 5e3},  {"matmul", run_matmul, 60, 2000},
    {"stencil", run_stencil, 150, 5e3},      {"blur", run_blur, 100, 4e3},
    {"mandelbrot", run_mandelbrot, 80, 3e3}, {"gemv", run_gemv, 1e3, 1.5e5},
};

int main(int count, char **words) {
    const int sizes = 12;
    double factor = count > 2 ? atof(words[2]) : 1;
    for (const auto &site : sites) {
        if (count < 2)
            puts(site.name);
        for (int step = 0; count > 1 && !strcmp(words[1], site.name) && step < sizes; step++)
            site.run(int(factor * site.smallest * pow(site.largest / site.smallest, step / (sizes - 1.0))));
    }
    if (count > 1)
        puts(cudaDeviceSynchronize() || cudaGetLastError() ? "FAIL" : "PASS");
}
