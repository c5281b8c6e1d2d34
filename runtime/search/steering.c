/* Fits a law to each quantity that the counters give, and forecasts it for variants that have not even been compiled.
 * The busiest units dominate the forecast of busy time, so the params that relieve the bottleneck look promising. */
#include "search/steering.h"

#include <float.h>
#include <math.h>

/* Promises are in standard deviations of the model's targets, for a factor of e in a forecast. */
static const float busy_promise = 1.3F;
/* Blocks of 128 to 256 threads suit most kernels: smaller ones cannot fill a multiprocessor, larger ones pack badly. */
static const float ideal_threads = 180.0F;
static const float threads_promise = 0.18F;
/* More work for each thread saves instructions. That pays unless memory is the bottleneck, and until too few
 * threads are left to fill a large GPU. */
static const float ample_grid = 262144.0F;
static const float grid_promise = 0.25F;

/* Units overlap, but not perfectly: busy time is the norm of this order over the units' times. */
static const float norm_order = 3.0F;
/* A unit that no variant keeps busier than this is nobody's bottleneck. */
static const float least_use = 0.15F;

/* A launch's geometry is most often an exact product of params, and a block's size has no other factor. */
static const struct law_prior threads_prior = {
    .constant = 0.1F, .exponent = 0.5F, .amount_effect = 0.003F, .choice_effect = 0.003F, .noise = 0.001F};
static const struct law_prior blocks_prior = {
    .constant = 400, .exponent = 0.5F, .amount_effect = 0.003F, .choice_effect = 0.003F, .noise = 0.001F};
static const struct law_prior work_prior = {
    .constant = 400, .exponent = 0.3F, .amount_effect = 0.002F, .choice_effect = 0.02F, .noise = 0.04F};

/* Forecasts that differ by this logarithm are as unlike as can be. */
static const float forecast_span = 3.0F;

float steering_weight(enum forecast forecast) {
    static const float weights[FORECAST_COUNT] = {
        [FORECAST_THREADS] = 0.01F, [FORECAST_GRID] = 0.01F, [FORECAST_REGISTERS] = 0.03F, [FORECAST_BUSY] = 0.03F};
    return weights[forecast];
}

static struct law fit_quantity(const struct space *space, const struct attempt *ranked, size_t count,
                               enum quantity quantity, struct law_prior prior) {
    struct evidence evidence[MOST_EVIDENCE];
    size_t found = 0;
    for (const struct attempt *attempt = ranked; attempt < ranked + count && found < MOST_EVIDENCE; attempt++)
        if (attempt->profile.quantities[quantity] > 0)
            evidence[found++] =
                (struct evidence){setting_of(space, attempt->point), logf(attempt->profile.quantities[quantity])};
    return law_fit(space, evidence, found, prior);
}

/* A unit's use times the variant's time is its work, in a measure that all units share. */
static struct law fit_busy_time(const struct space *space, const struct attempt *ranked, size_t count, enum unit unit) {
    struct evidence evidence[MOST_EVIDENCE];
    size_t found = 0;
    bool matters = false;
    for (const struct attempt *attempt = ranked; attempt < ranked + count && found < MOST_EVIDENCE; attempt++) {
        if (!(attempt->profile.use[unit] > 0 && ranked->cost > 0))
            continue;
        float slowdown = (float)(log(attempt->cost) - log(ranked->cost));
        matters |= attempt->profile.use[unit] >= least_use;
        evidence[found++] =
            (struct evidence){setting_of(space, attempt->point), logf(attempt->profile.use[unit]) + slowdown};
    }
    return law_fit(space, evidence, matters ? found : 0, work_prior);
}

static void forecast(const struct steering *steering, const struct space *space, size_t point, float *forecasts) {
    struct setting setting = setting_of(space, point);
    forecasts[FORECAST_THREADS] = law_predict(&steering->threads, &setting);
    forecasts[FORECAST_GRID] = forecasts[FORECAST_THREADS] + law_predict(&steering->blocks, &setting);
    forecasts[FORECAST_REGISTERS] = law_predict(&steering->registers, &setting);
    double sum = 0;
    for (const struct law *busy = steering->busy; busy < steering->busy + UNIT_COUNT; busy++)
        if (busy->is_known)
            sum += exp(fmin(norm_order * law_predict(busy, &setting), DBL_MAX_10_EXP));
    forecasts[FORECAST_BUSY] = sum > 0 ? (float)log(sum) / norm_order : 0;
}

/* In the best variant that was counted. */
static bool issue_outweighs_memory(const struct attempt *ranked, size_t count) {
    for (const struct attempt *attempt = ranked; attempt < ranked + count; attempt++) {
        const float *use = attempt->profile.use;
        if (!isnan(use[UNIT_ISSUE]))
            return use[UNIT_ISSUE] > fmaxf(use[UNIT_DRAM], use[UNIT_L2]);
    }
    return false;
}

void steering_fit(struct steering *steering, const struct space *space, const struct attempt *ranked, size_t count) {
    /* One variant shows nothing of how a quantity varies, and a whole first batch would follow the guess. */
    steering->is_active = false;
    if (count < 2)
        return;
    steering->threads = fit_quantity(space, ranked, count, QUANTITY_THREADS, threads_prior);
    steering->blocks = fit_quantity(space, ranked, count, QUANTITY_BLOCKS, blocks_prior);
    steering->registers = fit_quantity(space, ranked, count, QUANTITY_REGISTERS, work_prior);
    steering->is_active = steering->threads.is_known || steering->blocks.is_known || steering->registers.is_known;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        steering->busy[unit] = fit_busy_time(space, ranked, count, unit);
        steering->is_active |= steering->busy[unit].is_known;
    }
    steering->favours_coarsening = issue_outweighs_memory(ranked, count);
    if (steering->is_active)
        forecast(steering, space, ranked->point, steering->forecasts_of_best);
}

/* Like `value` while that is small, but never beyond `limit`. */
static float bounded(float value, float limit) {
    return value / sqrtf(1 + value * value / (limit * limit));
}

float steering_locate(const struct steering *steering, const struct space *space, size_t point, float *coordinates) {
    const float *best = steering->forecasts_of_best;
    float forecasts[FORECAST_COUNT];
    forecast(steering, space, point, forecasts);
    for (enum forecast axis = 0; axis < FORECAST_COUNT; axis++)
        coordinates[axis] = bounded((forecasts[axis] - best[axis]) / forecast_span, 0.5F);
    float extra_time = forecasts[FORECAST_BUSY] - best[FORECAST_BUSY];
    float ample = logf(ample_grid);
    float extra_threads =
        steering->favours_coarsening ? fmaxf(forecasts[FORECAST_GRID], ample) - fmaxf(best[FORECAST_GRID], ample) : 0;
    float oddness = steering->threads.is_known ? forecasts[FORECAST_THREADS] - logf(ideal_threads) : 0;
    /* A law is least reliable far from its evidence, so no hint may outweigh the trials. */
    return -busy_promise * bounded(extra_time, 1) - grid_promise * bounded(extra_threads, forecast_span) -
           threads_promise * fminf(oddness * oddness, 4);
}
