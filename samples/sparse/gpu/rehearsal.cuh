// Running one plan after another on a matrix, as gputune asks for them.
#pragma once
#include "gpu/matrix.cuh"

namespace sparse {

// It keeps the last few conversions. gputune validates a variant before it times it, so the conversion falls in the
// run that is not timed.
struct rehearsal;

// Vectors on the device for the rehearsal's products.
template <class T> struct props {
    const T *x;
    T *y;                  // not a number at first, so that a row that is left out shows
    const double *allowed; // each row's rounding error
    double *scores;        // y in units of that
};

template <class T> props<T> make_props(storage &owner, csr<T> matrix, sparse_precision precision);

std::shared_ptr<rehearsal> begin_rehearsal(const sparse_matrix &matrix);
// Throws if the plan does not suit the matrix.
template <class T>
void rehearse(rehearsal *self, sparse_plan plan, const T *x, T *y, const double *allowed, double *scores);
// Hands over the product of a plan that has just been rehearsed.
sparse_product *take_product(rehearsal *self, sparse_plan plan);

} // namespace sparse
