// A product in bmSPARSE, from CSR to CSR. Its structure is kept; the packed values last only while they are multiplied.
#include "spgemm/numeric.cuh"
#include "spgemm/product.cuh"

namespace sparse {

template <class Stored> struct packing_result {
    factor_values<Stored> values;
    double misfit; // a value that does not fit a Tensor Core; 0 if there is none
};

template <class Stored, class T>
static const Stored *pack(storage &owner, bitmap_pattern blocks, const int *offsets, const T *given, double *misfit) {
    Stored *values = owner.allocate<Stored>(blocks.entries);
    link_entries(blocks, offsets, [=] __device__(entry_link link) {
        T value = __ldg(given + link.in_csr);
        values[link.in_blocks] = store_as<Stored>(value);
        if (!fits<Stored>(value))
            *misfit = value;
    });
    return values;
}

template <class Stored, class T>
static packing_result<Stored> pack_both(storage &owner, const spgemm_product &product, const block_structure &structure,
                                        factor_values<T> given) {
    double *misfit = filled(owner, 1, 0.0);
    const Stored *a = pack<Stored>(owner, structure.a, product.a.offsets, given.a, misfit);
    bool are_same = product.is_squaring() && given.a == given.b;
    const Stored *b = are_same ? a : pack<Stored>(owner, structure.b, product.b.offsets, given.b, misfit);
    packing_result<Stored> result = {{a, b}, to_host(misfit)};
    product.workspace->watch.mark(SPGEMM_CONVERT_IN);
    return result;
}

template <class T>
static void multiply_in_half(spgemm_product &product, const block_structure &structure, factor_values<T> given,
                             T *c_values) {
    storage temporary(product.arrays.source);
    auto [values, misfit] = pack_both<half_bits>(temporary, product, structure, given);
    if (misfit != 0)
        throw failure(sparse_fail(SPARSE_REFUSED, "the value %g would %s in FP16, which holds sizes from %.2g to 65504",
                                  misfit, fabs(misfit) < least_half ? "vanish or lose digits" : "overflow",
                                  least_half));
    multiply_values<tensor_fp16>(structure, product.facts.plan, values, c_values);
}

template <class T>
static void multiply_in_full(spgemm_product &product, const block_structure &structure, factor_values<T> given,
                             T *c_values) {
    storage temporary(product.arrays.source);
    spgemm_plan plan = product.facts.plan;
    auto [values, misfit] = pack_both<T>(temporary, product, structure, given);
    product.facts.method_used = misfit != 0 ? SPGEMM_CUDA_CORES : plan.method;
    if (misfit != 0)
        multiply_values<cuda_cores<T, true>>(structure, plan, values, c_values);
    else if (plan.method == SPGEMM_TENSOR_FP64)
        multiply_values<tensor_fp64<T>>(structure, plan, values, c_values);
    else
        multiply_values<cuda_cores<T, false>>(structure, plan, values, c_values);
}

// The indices are written on the way, unless they are null.
template <class T>
static void unpack(bitmap_pattern blocks, const T *packed, const int *offsets, int *indices, T *values) {
    link_entries(blocks, offsets, [=] __device__(entry_link link) {
        values[link.in_csr] = __ldg(packed + link.in_blocks);
        if (indices)
            indices[link.in_csr] = link.column;
    });
}

template <class T>
static void compute_values(spgemm_product &product, const block_structure &structure, factor_values<T> given,
                           int *indices) {
    storage temporary(product.arrays.source);
    T *packed = temporary.allocate<T>(structure.c.entries);
    product.workspace->watch.mark(SPGEMM_NUMERIC);
    (product.facts.plan.method == SPGEMM_TENSOR_FP16 ? multiply_in_half<T> : multiply_in_full<T>)(product, structure,
                                                                                                  given, packed);
    product.workspace->watch.mark(SPGEMM_NUMERIC);
    unpack(structure.c, packed, product.c.offsets, indices, static_cast<T *>(product.values));
    product.workspace->watch.mark(SPGEMM_CONVERT_OUT);
}

template <class T> void multiply_in_blocks(spgemm_product &product, factor_values<T> given) {
    storage &owner = product.arrays;
    stopwatch &watch = product.workspace->watch;
    bitmap_pattern a = find_bitmaps(owner, product.a), b = product.is_squaring() ? a : find_bitmaps(owner, product.b);
    watch.mark(SPGEMM_CONVERT_IN);

    block_structure structure = find_structure(owner, a, b, watch);
    const bitmap_pattern &c = structure.c;
    product.facts.a_blocks = a.block_count;
    product.facts.b_blocks = b.block_count;
    product.facts.c_blocks = c.block_count;
    product.facts.pairs = structure.pair_count;

    int *indices = owner.allocate<int>(c.entries);
    product.values = owner.allocate<T>(c.entries);
    product.c = {c.rows, c.columns, c.entries, csr_offsets(owner, c), indices};
    watch.mark(SPGEMM_CONVERT_OUT);
    compute_values(product, structure, given, indices);
    product.recompute = [&product, structure](const void *a_values, const void *b_values) {
        compute_values<T>(product, structure, {static_cast<const T *>(a_values), static_cast<const T *>(b_values)},
                          nullptr);
    };
}

template void multiply_in_blocks(spgemm_product &, factor_values<float>);
template void multiply_in_blocks(spgemm_product &, factor_values<double>);

} // namespace sparse
