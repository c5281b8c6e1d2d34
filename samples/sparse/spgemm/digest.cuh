// What tuning compares in place of C, which may be far larger than the CPU could compute in the time: C times a vector
// for the values of all rows, and a hash of the columns for a sample of them.
#pragma once
#include "gpu/matrix.cuh"

namespace sparse {

struct digest {
    int stride;            // between the rows that are hashed
    const double *allowed; // each row's rounding error
    double *scores;        // the rows' sums, in units of that
    unsigned *hashes;      // 0 outside the sample
};

template <class T> digest prepare_digest(storage &owner, csr<T> a, csr<T> b, sparse_precision precision, bool is_half);
template <class T> void take_digest(csr<T> c, digest into);
// The same from A and B, with all arrays on the host.
template <class T> void digest_on_cpu(csr<T> a, csr<T> b, digest into);

} // namespace sparse
