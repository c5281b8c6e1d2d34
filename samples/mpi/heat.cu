// Heat spreads through a plate that is cut into one strip for each MPI rank. The directive is all that gputune needs:
// one rank tunes the launch for each kind of GPU, while the others run it as written and then find the decision.
#include "../sample.h"

#define OMPI_SKIP_MPICXX
#include <mpi.h>
#include <utility>

#define ROWS_PER_THREAD 1

// A strip has one row more above and below it, which holds its neighbour's edge. The plate wraps around.
__host__ __device__ inline float diffused(const float *strip, int row, int column, int width) {
    const float *line = strip + size_t(row) * width;
    float across = line[column ? column - 1 : width - 1] + line[column + 1 < width ? column + 1 : 0];
    return 0.6f * line[column] + 0.1f * (across + line[column - width] + line[column + width]);
}

__global__ void diffuse(const float *before, float *after, int width, int height) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, first = 1 + blockIdx.y * ROWS_PER_THREAD;
    for (int row = first; column < width && row < first + ROWS_PER_THREAD && row <= height; row++)
        after[size_t(row) * width + column] = diffused(before, row, column, width);
}

static void step(const float *before, float *after, int width, int height) {
    int threads = 32;
    dim3 grid((width + threads - 1) / threads, (height + ROWS_PER_THREAD - 1) / ROWS_PER_THREAD);
#pragma gputune param(ROWS_PER_THREAD: 1, 2, 4, 8) param(threads: 32, 128, 512)
    diffuse<<<grid, threads>>>(before, after, width, height);
}

// Through the host, so that any MPI will do. cudaMemcpyDefault lets it serve the CPU's strip too.
static void pass_row(const float *edge, float *halo, int width, int direction) {
    int rank = 0, ranks = 0;
    std::vector<float> row(width);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    check(cudaMemcpy(row.data(), edge, width * sizeof(float), cudaMemcpyDefault));
    MPI_Sendrecv_replace(row.data(), width, MPI_FLOAT, (rank + direction + ranks) % ranks, 0,
                         (rank - direction + ranks) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    check(cudaMemcpy(halo, row.data(), width * sizeof(float), cudaMemcpyDefault));
}

template <class Step> static float *simulate(float *before, float *after, int width, int height, Step take_step) {
    for (int steps = 0; steps < 20; steps++) {
        pass_row(before + width, before + size_t(height + 1) * width, width, -1);
        pass_row(before + size_t(height) * width, before, width, 1);
        take_step(before, after, width, height);
        std::swap(before, after);
    }
    return before;
}

static void step_on_cpu(const float *before, float *after, int width, int height) {
    for (int row = 1; row <= height; row++)
        for (int column = 0; column < width; column++)
            after[size_t(row) * width + column] = diffused(before, row, column, width);
}

static void choose_gpu() {
    MPI_Comm node;
    int rank_on_node = 0, gpus = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &rank_on_node);
    MPI_Comm_free(&node);
    check(cudaGetDeviceCount(&gpus));
    check(cudaSetDevice(rank_on_node % gpus));
}

int main(int count, char **words) {
    int rank = 0, side = count > 1 ? int(strtol(words[1], nullptr, 10)) : 2048;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    choose_gpu();

    std::vector<float> strip = random_values<float>(size_t(side + 2) * side, 1, rank + 1), spare = strip;
    const float *result = simulate(to_device(strip), to_device(spare), side, side, step);
    const float *expected = simulate(strip.data(), spare.data(), side, side, step_on_cpu);
    int status = report(result + side, std::vector<float>(expected + side, expected + size_t(side + 1) * side), 1e-4);
    MPI_Finalize();
    return status;
}
