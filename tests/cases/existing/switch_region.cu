// A choice between a kernel and a library call, on a switch that was already there. C is updated in place.
// flags: -lcublas
// first: best["method"] == 1 and speedup > 2
#include "../case.h"
#include <cublas_v2.h>

__global__ void naive(const float *a, const float *b, float *c, int n) {
    int row = blockIdx.x * 16 + threadIdx.x, col = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[k * n + row] * b[col * n + k];
    c[col * n + row] += sum;
}

int main() {
    const int n = 1024;
    auto a = random_values<float>(n * n, 1);
    float *da = to_device(a), *db = to_device(std::vector<float>(n * n, 1)), *dc = to_device(a), one = 1;
    cublasHandle_t blas;
    cublasCreate(&blas);
    int method = 0;
#pragma gputune param(method: 0, 1) name(gemm) out(dc[0:n * n])
    switch (method) {
    case 0:
        naive<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(da, db, dc, n);
        break;
    case 1:
        cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, da, n, db, n, &one, dc, n);
        break;
    }
    std::vector<float> row_sums(n);
    for (int i = 0; i < n * n; i++)
        row_sums[i % n] += a[i];
    return finish(matches(dc, n * n, [&](size_t i) { return a[i] + row_sums[i % n]; }));
}
