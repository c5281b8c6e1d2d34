// y += A x, by a kernel of our own or by cuBLAS, whichever is faster for this matrix. Build with -lcublas.
// A library call cannot be a launch site, so the site is the whole switch.
#include "sample.h"
#include <cublas_v2.h>

enum implementation { thread_per_row, warp_per_row, library };

template <int Lanes> __global__ void multiply(const float *matrix, const float *x, float *y, int columns) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x, row = thread / Lanes, lane = thread % Lanes;
    float sum = 0;
    for (int column = lane; column < columns; column += Lanes)
        sum += matrix[size_t(row) * columns + column] * x[column];
    for (int distance = Lanes / 2; distance; distance /= 2)
        sum += __shfl_down_sync(~0U, sum, distance);
    if (lane == 0)
        y[row] += sum;
}

int main() {
    const int rows = 1024, columns = 16384;
    std::vector<float> host_matrix = random_values<float>(rows * columns, 1, 1);
    std::vector<float> host_x = random_values<float>(columns, 1, 2), expected = random_values<float>(rows, 1, 3);
    const float *matrix = to_device(host_matrix), *x = to_device(host_x), one = 1;
    float *y = to_device(expected);
    cublasHandle_t blas;
    if (cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS)
        return fputs("cuBLAS did not start\n", stderr), 1;

    int method = thread_per_row;
#pragma gputune param(method: thread_per_row..library) name(gemv)
    switch (method) {
    case thread_per_row:
        multiply<1><<<rows / 128, 128>>>(matrix, x, y, columns);
        break;
    case warp_per_row:
        multiply<32><<<rows * 32 / 128, 128>>>(matrix, x, y, columns);
        break;
    case library:
        cublasSgemv(blas, CUBLAS_OP_T, columns, rows, &one, matrix, columns, x, 1, &one, y, 1);
        break;
    }
    cublasDestroy(blas);

    for (int row = 0; row < rows; row++) {
        double sum = 0;
        for (int column = 0; column < columns; column++)
            sum += double(host_matrix[row * columns + column]) * host_x[column];
        expected[row] += float(sum);
    }
    return report(y, expected, 1e-4);
}
