#include "gpu/rehearsal.cuh"

#include "gpu/product.cuh"
#include "host/numbers.h"
#include <algorithm>
#include <cstring>
#include <list>

namespace sparse {

// gputune's final has the original and three others.
constexpr size_t most_kept = 4;
// A trial's time includes some 10 us of waiting for the device, which would hide the differences among small products.
constexpr long long work_per_trial = 1 << 27, most_products_per_trial = 32;

struct rehearsal {
    const sparse_matrix &matrix;
    std::list<std::unique_ptr<sparse_product>> kept; // the latest first
};

template <class T> props<T> make_props(storage &owner, csr<T> matrix, sparse_precision precision) {
    T *x = owner.allocate<T>(matrix.columns);
    double *allowed = owner.allocate<double>(matrix.rows);
    each_index(matrix.columns, [=] __device__(int column) { x[column] = T(random_weight(column)); });
    each_index(matrix.rows, [=] __device__(int row) {
        double magnitude = 0;
        for (int entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; entry++)
            magnitude += fabs(double(matrix.values[entry]));
        allowed[row] = allowed_error(precision, matrix.length(row), magnitude);
    });
    return {x, filled(owner, matrix.rows, T(NAN)), allowed, filled(owner, matrix.rows, 0.0)};
}

std::shared_ptr<rehearsal> begin_rehearsal(const sparse_matrix &matrix) {
    return std::shared_ptr<rehearsal>(new rehearsal{matrix, {}});
}

// A second attempt gets the memory of those that are kept. If it fails too, CUDA's error stays set, and tells gputune
// to try the plan again in another run.
static std::unique_ptr<sparse_product> convert(rehearsal &self, sparse_plan plan) {
    std::unique_ptr<sparse_product> product;
    sparse_status status = report([&] { product = make_product(self.matrix, plan); });
    if (status == SPARSE_NO_MEMORY) {
        self.kept.clear();
        return make_product(self.matrix, plan);
    }
    check(status);
    return product;
}

static std::unique_ptr<sparse_product> &bring_forward(rehearsal &self, sparse_plan plan) {
    auto found = std::find_if(self.kept.begin(), self.kept.end(),
                              [&](auto &product) { return memcmp(&product->plan, &plan, sizeof plan) == 0; });
    if (found != self.kept.end())
        self.kept.splice(self.kept.begin(), self.kept, found);
    else
        self.kept.push_front(convert(self, plan));
    self.kept.resize(std::min(self.kept.size(), most_kept));
    return self.kept.front();
}

template <class T>
void rehearse(rehearsal *self, sparse_plan plan, const T *x, T *y, const double *allowed, double *scores) {
    const pattern &matrix = self->matrix.pattern;
    sparse_product &product = *bring_forward(*self, plan);
    long long products = work_per_trial / (1LL + matrix.entries + matrix.rows);
    for (products = std::clamp(products, 1LL, most_products_per_trial); products; products--)
        product.multiply(1, x, 0, y, nullptr);
    each_index(matrix.rows, [=] __device__(int row) { scores[row] = score_of(y[row], allowed[row]); });
}

sparse_product *take_product(rehearsal *self, sparse_plan plan) {
    sparse_product *product = bring_forward(*self, plan).release();
    self->kept.clear();
    return product;
}

template props<float> make_props(storage &, csr<float>, sparse_precision);
template props<double> make_props(storage &, csr<double>, sparse_precision);
template void rehearse(rehearsal *, sparse_plan, const float *, float *, const double *, double *);
template void rehearse(rehearsal *, sparse_plan, const double *, double *, const double *, double *);

} // namespace sparse
