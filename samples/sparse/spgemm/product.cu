#include "spgemm/product.cuh"

#include "host/csr.h"

namespace sparse {

void check_factors(const spgemm_workspace *workspace, const sparse_matrix *a, const sparse_matrix *b) {
    if (!workspace || !a || !b)
        throw failure(sparse_fail(SPARSE_BAD_INPUT, "the workspace, A or B is null"));
    if (a->pattern.columns != b->pattern.rows)
        throw failure(sparse_fail(SPARSE_BAD_INPUT, "A has %d columns and B has %d rows, so there is no product",
                                  a->pattern.columns, b->pattern.rows));
    if (a->precision != b->precision)
        throw failure(sparse_fail(SPARSE_BAD_INPUT, "one of A and B is in float, and the other in double"));
}

void check_entries(long long entries, const char *amount) {
    if (entries > SPARSE_MOST_ENTRIES)
        throw failure(sparse_fail(SPARSE_BAD_INPUT,
                                  "the product is too large: it would have %s%lld entries, and a matrix may have %d",
                                  amount, entries, SPARSE_MOST_ENTRIES));
}

template <class T>
static factor_values<T> tidy_both(storage &owner, const spgemm_product &product, const void *a_values,
                                  const void *b_values) {
    const T *a = tidy_values(owner, product.a, static_cast<const T *>(a_values));
    bool are_same = product.is_squaring() && a_values == b_values;
    factor_values<T> both = {a, are_same ? a : tidy_values(owner, product.b, static_cast<const T *>(b_values))};
    product.workspace->watch.mark(SPGEMM_CONVERT_IN);
    return both;
}

template <class T> static void multiply_nothing(spgemm_product &product) {
    storage &owner = product.arrays;
    product.c = {product.a.rows, product.b.columns, 0, filled(owner, product.a.rows + 1, 0), owner.allocate<int>(0)};
    product.values = owner.allocate<T>(0);
    product.recompute = [](const void *, const void *) {};
    product.workspace->watch.mark(SPGEMM_SYMBOLIC);
}

template <class T> static void compute(spgemm_product &product) {
    storage temporary(product.arrays.source);
    product.a = tidy(product.arrays, product.given_a.pattern);
    product.b = product.is_squaring() ? product.a : tidy(product.arrays, product.given_b.pattern);
    factor_values<T> values = tidy_both<T>(temporary, product, product.given_a.values, product.given_b.values);
    if (!product.a.entries || !product.b.entries)
        multiply_nothing<T>(product);
    else if (spgemm_plan_uses_cusparse(product.facts.plan))
        multiply_by_cusparse(product, values);
    else
        multiply_in_blocks(product, values);
}

template <class T> static void update(spgemm_product &product, const void *a_values, const void *b_values) {
    storage temporary(product.arrays.source);
    factor_values<T> values = tidy_both<T>(temporary, product, a_values, b_values);
    product.recompute(values.a, values.b);
}

template <class Work> static void measure(spgemm_product &product, Work work) {
    pool &memory = product.workspace->memory;
    size_t others_bytes = memory.used - product.arrays.bytes();
    memory.most_used = memory.used;
    product.workspace->watch.start();
    work();
    product.workspace->watch.read(product.facts.stage_us);
    product.facts.bytes = product.arrays.bytes();
    product.facts.peak_bytes = memory.most_used - others_bytes;
}

std::unique_ptr<spgemm_product> make_spgemm(const spgemm_workspace &workspace, const sparse_matrix &a,
                                            const sparse_matrix &b, spgemm_plan plan) {
    if (!spgemm_plan_exists(plan))
        throw failure(sparse_fail(SPARSE_BAD_INPUT, "there is no such plan; spgemm_plan_at gives those that exist"));
    auto product = std::make_unique<spgemm_product>(workspace, a, b);
    product->facts.plan = plan;
    product->facts.method_used = plan.method;
    measure(*product, [&] { (a.precision == SPARSE_FLOAT ? compute<float> : compute<double>)(*product); });
    return product;
}

static void check_on_device(const void *values, const char *name) {
    cudaPointerAttributes found = {};
    check(cudaPointerGetAttributes(&found, values));
    if (found.type == cudaMemoryTypeUnregistered)
        throw failure(sparse_fail(SPARSE_BAD_INPUT, "the new values of %s are not in the GPU's memory", name));
}

static void download(sparse_csr &csr, const spgemm_product &product) {
    const pattern &c = product.c;
    check(sparse_csr_allocate(&csr, c.rows, c.columns, c.entries));
    fetch(csr.offsets, c.offsets, c.rows + 1);
    fetch(csr.indices, c.indices, c.entries);
    if (product.given_a.precision == SPARSE_DOUBLE)
        return fetch(csr.values, product.values, c.entries);
    std::vector<float> values(c.entries);
    fetch(values.data(), product.values, c.entries);
    std::copy(values.begin(), values.end(), csr.values);
}

} // namespace sparse

sparse_status spgemm_create(spgemm_product **product, spgemm_workspace *workspace, const sparse_matrix *a,
                            const sparse_matrix *b, spgemm_plan plan) {
    *product = nullptr;
    return sparse::report([&] {
        sparse::check_factors(workspace, a, b);
        *product = sparse::make_spgemm(*workspace, *a, *b, plan).release();
    });
}

sparse_status spgemm_update(spgemm_product *product, const void *a_values, const void *b_values) {
    return sparse::report([&] {
        a_values = a_values ? a_values : product->given_a.values;
        b_values = b_values ? b_values : product->given_b.values;
        sparse::check_on_device(a_values, "A");
        sparse::check_on_device(b_values, "B");
        sparse::check(cudaDeviceSynchronize()); // any stream may still be filling them, or reading C
        auto update = product->given_a.precision == SPARSE_FLOAT ? sparse::update<float> : sparse::update<double>;
        sparse::measure(*product, [&] { update(*product, a_values, b_values); });
    });
}

void spgemm_destroy(spgemm_product *product) {
    if (product)
        cudaDeviceSynchronize(); // as cudaFree would, since any stream may be reading C
    delete product;
}

struct spgemm_result spgemm_result(const spgemm_product *product) {
    const sparse::pattern &c = product->c;
    return {c.rows, c.columns, c.entries, c.offsets, c.indices, product->values};
}

sparse_status spgemm_download(sparse_csr *csr, const spgemm_product *product) {
    *csr = {};
    sparse_status status = sparse::report([&] { sparse::download(*csr, *product); });
    if (status)
        sparse_csr_free(csr);
    return status;
}

struct spgemm_facts spgemm_facts(const spgemm_product *product) {
    return product->facts;
}
