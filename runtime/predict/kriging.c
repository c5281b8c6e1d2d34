#include "predict/kriging.h"

#include <math.h>

/* Places may coincide, and rounding can then leave less than nothing. */
static const double least_variance = 1e-10;

static double dot(const double *left, const double *right, size_t count) {
    double sum = 0;
    for (size_t at = 0; at < count; at++)
        sum += left[at] * right[at];
    return sum;
}

/* Cholesky's factorization, in place. Its last row holds the weights of the whitened values, and the deviation. */
struct kriged krige(struct kriging *kriging) {
    struct kriged kriged = {0};
    for (size_t row = 0; row <= kriging->count; row++) {
        double *factor = kriging->covariances[row];
        for (size_t column = 0; column < row; column++) {
            const double *earlier = kriging->covariances[column];
            factor[column] = (factor[column] - dot(factor, earlier, column)) / earlier[column];
        }
        kriged.variance = fmax(factor[row] - dot(factor, factor, row), least_variance);
        kriged.mean = dot(factor, kriging->values, row);
        if (row == kriging->count)
            break;
        factor[row] = sqrt(kriged.variance);
        kriging->values[row] = (kriging->values[row] - kriged.mean) / factor[row];
        kriged.misfit += kriging->values[row] * kriging->values[row];
        kriged.log_determinant += log(kriged.variance);
    }
    return kriged;
}

double kriging_correlation(double distance) {
    return (1 + sqrt(3) * distance) * exp(-sqrt(3) * distance);
}

double kriging_smooth_correlation(double distance) {
    return (1 + sqrt(5) * distance + 5 * distance * distance / 3) * exp(-sqrt(5) * distance);
}
