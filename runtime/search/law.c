/* Bayesian linear regression. There are more terms than trials, so the system that is solved has a row for each trial.
 */
#include "search/law.h"

#include <math.h>

struct variances {
    double noise, constant, exponents[GPUTUNE_MOST_PARAMS], effects[GPUTUNE_MOST_PARAMS];
};

struct setting setting_of(const struct space *space, size_t point) {
    struct setting setting = {.count = space->param_count};
    for (unsigned param = space->param_count; param--; point /= space->params[param].value_count) {
        unsigned digit = point % space->params[param].value_count;
        const struct gputune_value *value = &space->params[param].values[digit];
        setting.effects[param] = digit % MOST_EFFECTS;
        setting.logarithms[param] = value->kind == GPUTUNE_NUMBER && value->number > 0 ? logf((float)value->number) : 0;
    }
    return setting;
}

static double covariance(const struct variances *variances, const struct setting *left, const struct setting *right) {
    double sum = variances->constant;
    for (unsigned param = 0; param < left->count; param++)
        sum += variances->exponents[param] * left->logarithms[param] * right->logarithms[param] +
               variances->effects[param] * (left->effects[param] == right->effects[param]);
    return sum;
}

/* Gaussian elimination, which needs no pivots here, of a symmetric system of which only the upper half is given. */
static void solve(double matrix[][MOST_EVIDENCE], double *values, size_t count) {
    for (size_t pivot = 0; pivot < count; pivot++) {
        for (size_t row = pivot + 1; row < count; row++) {
            double ratio = matrix[pivot][row] / matrix[pivot][pivot];
            for (size_t column = row; column < count; column++)
                matrix[row][column] -= ratio * matrix[pivot][column];
            values[row] -= ratio * values[pivot];
        }
    }
    for (size_t row = count; row--;) {
        for (size_t column = row + 1; column < count; column++)
            values[row] -= matrix[row][column] * values[column];
        values[row] /= matrix[row][row];
    }
}

static void regress(struct law *law, const struct variances *variances, const struct evidence *evidence, size_t count) {
    double matrix[MOST_EVIDENCE][MOST_EVIDENCE], shares[MOST_EVIDENCE];
    for (size_t row = 0; row < count; row++) {
        for (size_t column = row; column < count; column++)
            matrix[row][column] = covariance(variances, &evidence[row].setting, &evidence[column].setting);
        matrix[row][row] += variances->noise;
        shares[row] = evidence[row].logarithm;
    }
    solve(matrix, shares, count);
    *law = (struct law){.is_known = true};
    double sum = 0;
    for (size_t row = 0; row < count; row++) {
        const struct setting *setting = &evidence[row].setting;
        sum += shares[row];
        for (unsigned param = 0; param < setting->count; param++) {
            law->exponents[param] += (float)(shares[row] * variances->exponents[param] * setting->logarithms[param]);
            law->effects[param][setting->effects[param]] += (float)(shares[row] * variances->effects[param]);
        }
    }
    law->constant = (float)(sum * variances->constant);
}

/* Names are not amounts, nor are 0, 1, 2 and so on. */
static bool is_amount(const struct gputune_param *param) {
    for (const struct gputune_value *value = param->values; value < param->values + param->value_count; value++)
        if (value->kind == GPUTUNE_NUMBER && value->number >= param->value_count)
            return true;
    return false;
}

struct law law_fit(const struct space *space, const struct evidence *evidence, size_t count, struct law_prior prior) {
    struct law law = {0};
    if (!count)
        return law;
    struct variances variances = {.noise = prior.noise, .constant = prior.constant};
    for (unsigned param = 0; param < space->param_count; param++) {
        bool has_exponent = is_amount(&space->params[param]);
        variances.exponents[param] = has_exponent ? prior.exponent : 0;
        variances.effects[param] = has_exponent ? prior.amount_effect : prior.choice_effect;
    }
    regress(&law, &variances, evidence, count);
    return law;
}

float law_predict(const struct law *law, const struct setting *setting) {
    float sum = law->constant;
    for (unsigned param = 0; param < setting->count; param++)
        sum += law->exponents[param] * setting->logarithms[param] + law->effects[param][setting->effects[param]];
    return sum;
}
