// cuSPARSE's products at their best: 32-bit indices, a handle that is kept, and all buffers from the workspace's pool.
#include "gpu/primitives.cuh"
#include "spgemm/product.cuh"

namespace sparse {

// Of the work, what algorithm 3 does at once. With all of it, that would be algorithm 2.
constexpr float chunk_fraction = 0.2F;

template <class T> struct spgemm_call {
    cusparseHandle_t handle;
    cusparseSpGEMMAlg_t algorithm;
    cusparseSpMatDescr_t a = nullptr, b = nullptr, c = nullptr;
    cusparseSpGEMMDescr_t state = nullptr;
    const T one = 1, zero = 0;

    spgemm_call(cusparseHandle_t library, cusparseSpGEMMAlg_t chosen) : handle(library), algorithm(chosen) {}
    spgemm_call(const spgemm_call &) = delete;
    ~spgemm_call() {
        if (state)
            cusparseSpGEMM_destroyDescr(state);
        for (cusparseSpMatDescr_t matrix : {a, b, c})
            if (matrix)
                cusparseDestroySpMat(matrix);
    }

    // Every step begins with one of these two lists of arguments.
    template <class Step, class... Rest> void with_values(Step step, Rest... rest) {
        check(step(handle, as_it_is, as_it_is, &one, a, b, &zero, c, data_type<T>, algorithm, state, rest...));
    }
    template <class Step, class... Rest> void with_patterns(Step step, Rest... rest) {
        check(step(handle, as_it_is, as_it_is, a, b, c, algorithm, state, rest...));
    }
};

template <class T> static void describe(cusparseSpMatDescr_t &description, pattern matrix, const T *values) {
    check(cusparseCreateCsr(&description, matrix.rows, matrix.columns, matrix.entries,
                            const_cast<int *>(matrix.offsets), const_cast<int *>(matrix.indices),
                            const_cast<T *>(values), index_type, index_type, from_zero, data_type<T>));
}

static cusparseSpGEMMAlg_t algorithm_of(spgemm_method method) {
    return method == SPGEMM_CUSPARSE_1   ? CUSPARSE_SPGEMM_ALG1
           : method == SPGEMM_CUSPARSE_2 ? CUSPARSE_SPGEMM_ALG2
           : method == SPGEMM_CUSPARSE_3 ? CUSPARSE_SPGEMM_ALG3
                                         : CUSPARSE_SPGEMM_DEFAULT;
}

// Gives C its sizes and room for its offsets.
template <class T>
static std::shared_ptr<spgemm_call<T>> begin_call(const spgemm_product &product, factor_values<T> given, storage &owner,
                                                  csr<T> &c) {
    auto call = std::make_shared<spgemm_call<T>>(product.workspace->library(), algorithm_of(product.facts.plan.method));
    c = {{product.a.rows, product.b.columns, 0, owner.allocate<int>(product.a.rows + 1), nullptr}, nullptr};
    describe(call->a, product.a, given.a);
    describe(call->b, product.b, given.b);
    describe(call->c, c, c.values);
    check(cusparseSpGEMM_createDescr(&call->state));
    return call;
}

template <class T> static void allocate_entries(spgemm_call<T> &call, storage &owner, csr<T> &c) {
    int64_t rows = 0, columns = 0, entries = 0;
    check(cusparseSpMatGetSize(call.c, &rows, &columns, &entries));
    check_entries(entries < 0 ? entries + (1LL << 32) : entries, entries < 0 ? "at least " : "");
    int *indices = owner.allocate<int>(entries);
    T *values = owner.allocate<T>(entries);
    check(cusparseCsrSetPointers(call.c, const_cast<int *>(c.offsets), indices, values));
    c = {{c.rows, c.columns, int(entries), c.offsets, indices}, values};
}

// A row of C is at least as long as each row of B that adds to it. So most products that would overflow cuSPARSE's
// indices are refused before it sees them.
static void check_least_size(storage &temporary, pattern a, pattern b, int longest_of_b) {
    if ((long long)a.rows * longest_of_b <= SPARSE_MOST_ENTRIES)
        return;
    ranges rows = lay_out(temporary, a.rows, [=] __device__(int row) {
        int longest = 0;
        for (int entry = a.offsets[row]; entry < a.offsets[row + 1]; entry++)
            longest = max(longest, b.length(a.indices[entry]));
        return longest;
    });
    check_entries(rows.total, "at least ");
}

// Algorithm 1 asks for several times what it uses, and says so if it gets too little.
template <class T> static size_t size_of_work_buffer(spgemm_call<T> &call, pool &memory) {
    size_t bytes = 0, estimate_bytes = 0;
    if (call.algorithm == CUSPARSE_SPGEMM_ALG1) {
        call.with_values(cusparseSpGEMM_compute, &bytes, nullptr);
        return bytes < memory.capacity / 8 ? bytes : std::min(bytes, memory.room() / 4 * 3);
    }
    storage temporary(&memory);
    call.with_values(cusparseSpGEMM_estimateMemory, chunk_fraction, &estimate_bytes, nullptr, nullptr);
    call.with_values(cusparseSpGEMM_estimateMemory, chunk_fraction, &estimate_bytes,
                     temporary.allocate<char>(estimate_bytes), &bytes);
    return bytes;
}

template <class T> static csr<T> multiply_once(const spgemm_product &product, factor_values<T> given, storage &owner) {
    storage temporary(owner.source);
    csr<T> c = {};
    auto call = begin_call(product, given, owner, c);
    size_t bytes = 0;
    call->with_values(cusparseSpGEMM_workEstimation, &bytes, nullptr);
    call->with_values(cusparseSpGEMM_workEstimation, &bytes, temporary.allocate<char>(bytes));
    bytes = size_of_work_buffer(*call, *owner.source);
    call->with_values(cusparseSpGEMM_compute, &bytes, temporary.allocate<char>(bytes));
    allocate_entries(*call, owner, c);
    call->with_values(cusparseSpGEMM_copy);
    return c;
}

// These keep nothing but C, so new values take a whole product.
template <class T> static csr<T> multiply_plainly(spgemm_product &product, factor_values<T> given) {
    product.recompute = [&product](const void *a_values, const void *b_values) {
        storage temporary(product.arrays.source);
        csr<T> c =
            multiply_once<T>(product, {static_cast<const T *>(a_values), static_cast<const T *>(b_values)}, temporary);
        check(cudaMemcpy(product.values, c.values, product.c.entries * sizeof(T), cudaMemcpyDeviceToDevice));
        product.workspace->watch.mark(SPGEMM_NUMERIC);
    };
    return multiply_once(product, given, product.arrays);
}

template <class T> static void prepare_reuse(spgemm_call<T> &call, storage &owner, csr<T> &c) {
    storage until_copied(owner.source);
    size_t bytes[5] = {};
    {
        storage until_counted(owner.source);
        call.with_patterns(cusparseSpGEMMreuse_workEstimation, &bytes[0], nullptr);
        call.with_patterns(cusparseSpGEMMreuse_workEstimation, &bytes[0], until_counted.allocate<char>(bytes[0]));
        call.with_patterns(cusparseSpGEMMreuse_nnz, &bytes[1], nullptr, &bytes[2], nullptr, &bytes[3], nullptr);
        call.with_patterns(cusparseSpGEMMreuse_nnz, &bytes[1], until_counted.allocate<char>(bytes[1]), &bytes[2],
                           until_copied.allocate<char>(bytes[2]), &bytes[3], owner.allocate<char>(bytes[3]));
    }
    allocate_entries(call, owner, c);
    call.with_patterns(cusparseSpGEMMreuse_copy, &bytes[4], nullptr);
    call.with_patterns(cusparseSpGEMMreuse_copy, &bytes[4], owner.allocate<char>(bytes[4]));
}

// It may scale the old values by zero, which would keep an infinity among them as no number.
template <class T> static void compute_with_reuse(spgemm_call<T> &call, csr<T> c) {
    check(cudaMemsetAsync(const_cast<T *>(c.values), 0, c.entries * sizeof(T), nullptr));
    call.with_values(cusparseSpGEMMreuse_compute);
}

template <class T> static csr<T> multiply_with_reuse(spgemm_product &product, factor_values<T> given) {
    csr<T> c = {};
    auto call = begin_call(product, given, product.arrays, c);
    prepare_reuse(*call, product.arrays, c);
    compute_with_reuse(*call, c);
    product.recompute = [&product, call, c](const void *a_values, const void *b_values) {
        check(cusparseSpMatSetValues(call->a, const_cast<void *>(a_values)));
        check(cusparseSpMatSetValues(call->b, const_cast<void *>(b_values)));
        compute_with_reuse(*call, c);
        product.workspace->watch.mark(SPGEMM_NUMERIC);
    };
    return c;
}

template <class T> void multiply_by_cusparse(spgemm_product &product, factor_values<T> given) {
    storage temporary(product.arrays.source);
    check_least_size(temporary, product.a, product.b, product.given_b.longest_row);
    bool reuses = product.facts.plan.method == SPGEMM_CUSPARSE_REUSE;
    csr<T> c = reuses ? multiply_with_reuse(product, given) : multiply_plainly(product, given);
    product.c = c;
    product.values = const_cast<T *>(c.values);
    product.workspace->watch.mark(SPGEMM_NUMERIC);
}

template void multiply_by_cusparse(spgemm_product &, factor_values<float>);
template void multiply_by_cusparse(spgemm_product &, factor_values<double>);

} // namespace sparse
