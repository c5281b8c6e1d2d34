#!/usr/bin/env python3
"""Measures `gtpp --gputune-emit` on generated sources of two sizes, the second ten times the first.

Times are CPU times, user and system together, so that other work on the machine counts as little as it can.
The exit status is 1 if a target is missed.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from string import Template

TARGET_LINES = 100_000
TARGET_SECONDS = 0.3
GROWTH = 10
# Caches hold less of the larger input, so even linear work grows by a little more than the input does.
MOST_GROWTH = 13

PROLOGUE = """\
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                    \\
    do {                                                               \\
        cudaError_t status = (call);                                   \\
        if (status != cudaSuccess) {                                   \\
            fprintf(stderr, "%s\\n", cudaGetErrorString(status));       \\
            exit(1);                                                   \\
        }                                                              \\
    } while (0)

constexpr int warp_size = 32;
inline int divide_up(int total, int part) { return (total + part - 1) / part; }

__device__ inline float warp_sum(float value) {
    for (int offset = warp_size / 2; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}
"""

MODULE = Template("""
/* Stage $id: smooths a field with a tiled stencil, then sums its rows.
 * The halo is clamped at the borders. */
#ifndef TILE_$id
#define TILE_$id 16
#endif
#define AT_$id(row, column) ((row) * field.width + (column))

namespace stage_$id {

struct Field_$id {
    float *values;
    int width, height;
    __host__ __device__ int size() const { return width * height; }
};

__constant__ float weights_$id[3] = {0.25f, 0.5f, 0.25f};

__device__ float load_$id(Field_$id field, int row, int column) {
    row = min(max(row, 0), field.height - 1);
    column = min(max(column, 0), field.width - 1);
#if __CUDA_ARCH__ >= 350
    return __ldg(&field.values[AT_$id(row, column)]);
#else
    return field.values[AT_$id(row, column)];
#endif
}

__global__ void smooth_$id(Field_$id field, float *__restrict__ out) {
    __shared__ float tile[TILE_$id][TILE_$id + 2];
    const int column = blockIdx.x * TILE_$id + threadIdx.x;
    const int row = blockIdx.y * TILE_$id + threadIdx.y;

    // The first two columns of threads fetch the halo.
    tile[threadIdx.y][threadIdx.x] = load_$id(field, row, column - 1);
    if (threadIdx.x < 2) {
        tile[threadIdx.y][TILE_$id + threadIdx.x] = load_$id(field, row, column + TILE_$id - 1);
    }
    __syncthreads();

    float sum = 0.0f;
#pragma unroll
    for (int tap = 0; tap < 3; ++tap) {
        sum += weights_$id[tap] * tile[threadIdx.y][threadIdx.x + tap];
    }
    if (row < field.height && column < field.width) {
        out[AT_$id(row, column)] = sum;
    }
}

template <typename T, int STEP>
__global__ void sum_rows_$id(const T *in, T *sums, int width) {
    T partial = 0;
    for (int column = threadIdx.x; column < width; column += STEP) {
        partial += in[blockIdx.x * width + column];
    }
    partial = warp_sum(partial);
    if (threadIdx.x % warp_size == 0) {
        atomicAdd(&sums[blockIdx.x], partial);
    }
}

// Returns the sum of each row of the smoothed field.
std::vector<float> run_$id(Field_$id field, cudaStream_t stream) {
    assert(field.width > 0 && field.height > 0);
    float *smoothed = nullptr, *sums = nullptr;
    CHECK(cudaMalloc(&smoothed, field.size() * sizeof(float)));
    CHECK(cudaMalloc(&sums, field.height * sizeof(float)));
    CHECK(cudaMemsetAsync(sums, 0, field.height * sizeof(float), stream));

    dim3 block(TILE_$id, TILE_$id);
    dim3 grid(divide_up(field.width, TILE_$id), divide_up(field.height, TILE_$id));
$smooth_directive
    smooth_$id<<<grid, block, 0, stream>>>(field, smoothed);

    constexpr int threads = 128;
$sum_directive
    sum_rows_$id<float, threads><<<field.height, threads, 0, stream>>>(smoothed, sums, field.width);
    CHECK(cudaGetLastError());

    std::vector<float> result(field.height);
    CHECK(cudaMemcpy(result.data(), sums, result.size() * sizeof(float), cudaMemcpyDeviceToHost));
    for (float value : result) {
        if (value != value) {
            printf("stage $id: a sum is not a number\\n");
        } else if (value > 1e30f) {
            printf("stage $id: a sum of %g is too large\\n", value);
        }
    }

    CHECK(cudaFree(smoothed));
    CHECK(cudaFree(sums));
    return result;
}

} // namespace stage_$id
""")
MODULE_LINES = MODULE.template.count("\n")


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def module(number: int, site: int | None) -> str:
    """Sites take turns: a macro of a plain kernel, a constant of a template, and a region."""
    tile, threads = f"#pragma gputune param(TILE_{number}: 8, 16, 32)", "#pragma gputune param(threads: 64..256 by *2)"
    kinds = [(tile, ""), ("", threads), (f"{tile}\n    if (smoothed)", "")]
    smooth, sums = ("", "") if site is None else kinds[site % len(kinds)]
    return MODULE.substitute(id=number, smooth_directive=smooth, sum_directive=sums)


def write_source(path: Path, lines: int, sites: int) -> None:
    """Piece by piece, because a child's peak memory starts from its parent's."""
    modules = lines // MODULE_LINES + 1
    site_of_module = {site * modules // sites: site for site in range(sites)}
    with path.open("w") as file:
        file.write(PROLOGUE)
        file.writelines(module(number, site_of_module.get(number)) for number in range(modules))


def translate(gtpp: Path, source: Path) -> Cost:
    process = subprocess.Popen([gtpp, "--gputune-emit", source], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"gtpp ended with status {process.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def summarize(lines: int, sites: int, costs: list[Cost]) -> Cost:
    seconds = [cost.seconds for cost in costs]
    typical = Cost(statistics.median(seconds), max(cost.mebibytes for cost in costs))
    times = f"{typical.seconds:.3f} s ({min(seconds):.3f} to {max(seconds):.3f})"
    print(f"{lines:>9,} lines {sites:>5,} sites   {times} {typical.mebibytes:>6.0f} MiB")
    return typical


def meets_targets(gtpp: Path, sites: int, larger_sites: int, runs: int) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        smaller, larger = Path(folder) / "smaller.cu", Path(folder) / "larger.cu"
        write_source(smaller, TARGET_LINES, sites)
        write_source(larger, TARGET_LINES * GROWTH, larger_sites)
        # In turns, so that both see the machine in the same states.
        pairs = [(translate(gtpp, smaller), translate(gtpp, larger)) for _ in range(runs)]
    small = summarize(TARGET_LINES, sites, [pair[0] for pair in pairs])
    large = summarize(TARGET_LINES * GROWTH, larger_sites, [pair[1] for pair in pairs])
    time_growth, memory_growth = large.seconds / small.seconds, large.mebibytes / small.mebibytes
    is_met = small.seconds < TARGET_SECONDS and max(time_growth, memory_growth) <= MOST_GROWTH
    print(f"{time_growth:.1f} times the time, {memory_growth:.1f} times the memory: {'met' if is_met else 'MISSED'}\n")
    return is_met


def main() -> int:
    tree = Path(os.environ.get("GPUTUNE_TREE", Path(__file__).resolve().parents[2] / "build"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gtpp", type=Path, default=tree / "bin/gtpp")
    parser.add_argument("--runs", type=int, default=9, help="of each source; the median time is reported")
    parser.add_argument("--sites", type=int, default=100, help="in the smaller source, where sites grow with it")
    options = parser.parse_args()
    print(f"targets: {TARGET_LINES:,} lines in {TARGET_SECONDS} s, and growth by at most {MOST_GROWTH} times\n")
    with_one_site = meets_targets(options.gtpp, 1, 1, options.runs)
    with_many_sites = meets_targets(options.gtpp, options.sites, options.sites * GROWTH, options.runs)
    return 0 if with_one_site and with_many_sites else 1


if __name__ == "__main__":
    sys.exit(main())
