// C = A B, and the two ways to compute it.
#pragma once
#include "formats/tidy.cuh"
#include "spgemm/workspace.cuh"
#include <functional>

struct spgemm_product {
    spgemm_product(const spgemm_workspace &shared, const sparse_matrix &first, const sparse_matrix &second)
        : workspace(shared.shared), given_a(first), given_b(second), arrays(&workspace->memory) {}

    std::shared_ptr<sparse::workspace> workspace;
    sparse_matrix given_a, given_b;
    sparse::storage arrays;
    sparse::tidy_pattern a = {}, b = {};
    sparse::pattern c = {};
    void *values = nullptr; // C's
    struct spgemm_facts facts = {};
    std::function<void(const void *a_values, const void *b_values)> recompute; // from tidy values

    bool is_squaring() const {
        return given_a.arrays == given_b.arrays;
    }
};

namespace sparse {

template <class T> struct factor_values { const T *a, *b; };

// Each sets the product's c, values and recompute. A and B have entries.
template <class T> void multiply_in_blocks(spgemm_product &product, factor_values<T> given);
template <class T> void multiply_by_cusparse(spgemm_product &product, factor_values<T> given);

void check_factors(const spgemm_workspace *workspace, const sparse_matrix *a, const sparse_matrix *b);
// `amount` is "" if the count is exact, or "at least ".
void check_entries(long long entries, const char *amount);
std::unique_ptr<spgemm_product> make_spgemm(const spgemm_workspace &workspace, const sparse_matrix &a,
                                            const sparse_matrix &b, spgemm_plan plan);

} // namespace sparse
