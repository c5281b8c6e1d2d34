// Computing one product with one plan after another, as gputune asks for them.
#pragma once
#include "spgemm.h"
#include "spgemm/digest.cuh"

namespace sparse {

// It keeps the latest product, which in the end is the winner's.
struct trials;

// Which values there are changes what the plans do, so it is part of the decision's key.
enum value_range { FITS_FP16, FINITE, NOT_FINITE };
template <class T> value_range range_of(csr<T> given);

std::shared_ptr<trials> begin_trials(const spgemm_workspace &workspace, const sparse_matrix &a, const sparse_matrix &b);
// Throws if the plan does not suit the matrices.
template <class T> void run_trial(trials *self, spgemm_plan plan, digest into);
spgemm_product *take_product(trials *self);

} // namespace sparse
