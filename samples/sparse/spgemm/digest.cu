#include "spgemm/digest.cuh"

#include "formats/entries.cuh"
#include "gpu/primitives.cuh"
#include "host/numbers.h"

namespace sparse {

// About 0.1 s of the CPU's time.
constexpr long long most_terms_hashed = 1 << 25;
constexpr int lanes_per_row = 8;
constexpr double largest_weight = 1.5;

template <class T> static const double *row_magnitudes(storage &owner, csr<T> matrix) {
    double *magnitudes = owner.allocate<double>(matrix.rows);
    each_index(matrix.rows, [=] __device__(int row) {
        double sum = 0;
        for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; entry++)
            sum += fabs(double(matrix.values[entry]));
        magnitudes[row] = sum;
    });
    return magnitudes;
}

template <class T> digest prepare_digest(storage &owner, csr<T> a, csr<T> b, sparse_precision precision, bool is_half) {
    storage temporary;
    const double *magnitudes = row_magnitudes(temporary, b);
    double *allowed = owner.allocate<double>(a.rows);
    ranges terms = lay_out(temporary, a.rows, [=] __device__(int row) {
        long long count = 0;
        double magnitude = 0;
        for (int entry = a.offsets[row]; entry < a.offsets[row + 1]; entry++) {
            count += b.length(a.indices[entry]);
            magnitude += b.length(a.indices[entry]) ? fabs(double(a.values[entry])) * magnitudes[a.indices[entry]] : 0;
        }
        // A term is rounded in an entry's sum over A's row, and again in the sum over C's.
        int additions = a.length(row) + int(count < b.columns ? count : b.columns);
        allowed[row] = allowed_product_error(precision, is_half, additions, largest_weight * magnitude);
        return count;
    });
    // An odd stride meets every row of a block.
    int stride = int(std::min<long long>(terms.total / most_terms_hashed, a.rows)) | 1;
    return {stride, allowed, filled(owner, a.rows, double(NAN)), filled(owner, a.rows, 1U)};
}

// A column that is out of order changes the hash too.
template <class T> __global__ static void digest_rows(csr<T> c, digest into) {
    int row = int(thread_number() / lanes_per_row), lane = threadIdx.x % lanes_per_row;
    int first = row < c.rows ? c.offsets[row] : 0, end = row < c.rows ? c.offsets[row + 1] : 0;
    bool is_hashed = row % into.stride == 0;
    double sum = 0;
    unsigned hash = 0;
    for (int entry = first + lane; entry < end; entry += lanes_per_row) {
        int column = c.indices[entry];
        sum += c.values[entry] * random_weight(column);
        if (is_hashed)
            hash += unsigned(random_bits(column)) + (entry > first && c.indices[entry - 1] >= column);
    }
    sum = sum_lanes(sum, lanes_per_row);
    hash = sum_lanes(hash, lanes_per_row);
    if (row < c.rows && lane == 0) {
        into.scores[row] = score_of(sum, into.allowed[row]);
        into.hashes[row] = hash;
    }
}

template <class T> void take_digest(csr<T> c, digest into) {
    launch(digest_rows<T>, (long long)c.rows * lanes_per_row, nullptr, c, into);
}

template <class T, class Element> static long double row_times(csr<T> matrix, int row, Element element) {
    long double sum = 0;
    for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; entry++)
        sum += element(matrix.values[entry], matrix.indices[entry]);
    return sum;
}

template <class Visit> static void each_column_met(pattern a, pattern b, int row, Visit visit) {
    for (int entry = a.offsets[row]; entry < a.offsets[row + 1]; entry++)
        std::for_each(b.indices + b.offsets[a.indices[entry]], b.indices + b.offsets[a.indices[entry] + 1], visit);
}

// `is_met` is all false before and after.
static unsigned hash_row(pattern a, pattern b, int row, std::vector<bool> &is_met) {
    unsigned hash = 0;
    each_column_met(a, b, row, [&](int column) {
        hash += is_met[column] ? 0 : unsigned(random_bits(column));
        is_met[column] = true;
    });
    each_column_met(a, b, row, [&](int column) { is_met[column] = false; });
    return hash;
}

template <class T> void digest_on_cpu(csr<T> a, csr<T> b, digest into) {
    std::vector<long double> b_sums(b.rows);
    std::vector<bool> is_met(b.columns);
    for (int row = 0; row < b.rows; row++)
        b_sums[row] = row_times(b, row, [](long double value, int column) { return value * random_weight(column); });
    for (int row = 0; row < a.rows; row++) {
        long double sum = row_times(a, row, [&](long double value, int inner) {
            return b.offsets[inner] < b.offsets[inner + 1] ? value * b_sums[inner] : 0;
        });
        into.scores[row] = score_of(double(sum), into.allowed[row]);
        into.hashes[row] = row % into.stride ? 0 : hash_row(a, b, row, is_met);
    }
}

#define INSTANTIATE_DIGEST(T)                                                                                          \
    template digest prepare_digest(storage &, csr<T>, csr<T>, sparse_precision, bool);                                 \
    template void take_digest(csr<T>, digest);                                                                         \
    template void digest_on_cpu(csr<T>, csr<T>, digest)
INSTANTIATE_DIGEST(float);
INSTANTIATE_DIGEST(double);

} // namespace sparse
