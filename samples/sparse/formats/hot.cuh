// Hot columns. In a power-law graph a few columns have half of the entries, but they are scattered, and fetching x from
// L2 takes longer than reading the matrix. L1 does not keep them, so long-lived blocks hold them in shared memory.
#pragma once
#include "formats/columns.cuh"

extern __shared__ double dynamic_shared[];

namespace sparse {

// Each product first packs x: the hot elements, then all others that are used, which so take less of L2. The columns
// are places in that.
struct hot_columns : wide_columns {
    static constexpr int batch = 8; // one block leaves half of the warps out, and has their registers
    int hot_count;

    template <class T> __device__ T gather(const T *packed, int place) const {
        return place < hot_count ? reinterpret_cast<const T *>(dynamic_shared)[place] : __ldg(packed + place);
    }
};

struct packing {
    int hot_count, count;
    const int *columns; // for each place
    const int *places;  // for each column, in `temporary`
};

packing plan_packing(storage &owner, storage &temporary, pattern matrix, int most_hot);
hot_columns recode(storage &owner, packing order, const int *columns, int count);

template <class T> void pack(packing order, const T *x, T *packed, cudaStream_t stream) {
    auto copy_element = [=] __device__(int place) { packed[place] = __ldcs(x + __ldcs(order.columns + place)); };
    each_index(order.count, copy_element, stream);
}

// The whole block calls it.
template <class T> __device__ void load_hot_elements(const T *packed, int count) {
#pragma unroll 4
    for (int place = threadIdx.x; place < count; place += blockDim.x)
        reinterpret_cast<T *>(dynamic_shared)[place] = __ldg(packed + place);
    __syncthreads();
}

} // namespace sparse
