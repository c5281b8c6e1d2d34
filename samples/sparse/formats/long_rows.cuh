// Rows that would hold up the rest of a format. They stay in CSR and are cut into chunks, each for one of the first
// warps of the format's own launch.
#pragma once
#include "formats/entries.cuh"
#include "gpu/primitives.cuh"

namespace sparse {

constexpr int chunk_entries = 1024;

struct alignas(16) chunk {
    int row, begin, end;
    int first; // the row's first chunk, or -1 if this is its only one
};

template <class T> struct long_rows {
    int count; // of chunks
    const chunk *chunks;
    const int *row_chunks; // offsets, for each row
    T *partial_sums;
    unsigned *arrivals; // zero between products

    __host__ __device__ int blocks() const {
        return (count + warps_per_block - 1) / warps_per_block;
    }

    template <class Columns>
    __device__ void multiply(int index, const entries<T, Columns> &all, const operands<T> &vectors) const {
        int lane = threadIdx.x % warp_size;
        if (index >= count)
            return;
        chunk own = chunks[index];
        T sum = sum_lanes(all.sum_terms(vectors.x, own.begin + lane, warp_size, own.end), warp_size);
        if ((own.first < 0 || gather_if_last(own, index, sum)) && lane == 0)
            vectors.store(own.row, sum);
    }

    // Whichever warp comes last adds up the row, always in the same order.
    __device__ bool gather_if_last(chunk own, int index, T &sum) const {
        unsigned lane = threadIdx.x % warp_size, parts = row_chunks[own.row + 1] - own.first, arrival = 0;
        if (lane == 0) {
            partial_sums[index] = sum;
            __threadfence();
            arrival = atomicInc(arrivals + own.first, parts - 1);
            __threadfence();
        }
        __syncwarp();
        if (__shfl_sync(whole_warp, arrival, 0) != parts - 1)
            return false;
        sum = 0;
        for (unsigned part = lane; part < parts; part += warp_size)
            sum += __ldcg(partial_sums + own.first + part);
        sum = sum_lanes(sum, warp_size);
        return true;
    }
};

template <class T, class Test> long_rows<T> find_long_rows(storage &owner, pattern matrix, Test is_long) {
    ranges layout = lay_out(owner, matrix.rows, [=] __device__(int row) -> long long {
        return is_long(row) ? pieces(matrix.length(row), chunk_entries) : 0;
    });
    int count = int(layout.total);
    chunk *chunks = owner.allocate<chunk>(count);
    each_index(count, [=] __device__(int index) {
        int row = range_holding(layout.offsets, matrix.rows, index), first = layout.offsets[row];
        int begin = matrix.offsets[row] + (index - first) * chunk_entries;
        chunks[index] = {row, begin, min(begin + chunk_entries, matrix.offsets[row + 1]),
                         matrix.length(row) > chunk_entries ? first : -1};
    });
    return {count, chunks, layout.offsets, owner.allocate<T>(count), filled(owner, count, 0U)};
}

} // namespace sparse
