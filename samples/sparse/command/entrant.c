#include "command/entrant.h"

#include <math.h>

enum { MOST_PRODUCTS_PER_SAMPLE = 100, PRODUCTS_PER_COUNT = 8 };
static const double sample_us = 1000;

static const char *const metrics[COUNTER_COUNT] = {
    [DRAM_READ] = "dram__bytes_read.sum",
    [DRAM_WRITTEN] = "dram__bytes_write.sum",
    [LOAD_SECTORS] = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    [LOAD_REQUESTS] = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    [L2_HITS] = "lts__t_request_hit_rate.pct",
    [OCCUPANCY] = "sm__warps_active.avg.pct_of_peak_sustained_active",
    [ACTIVE_LANES] = "smsp__thread_inst_executed_per_inst_executed.ratio",
};

bool plans_equal(struct sparse_plan first, struct sparse_plan second) {
    return memcmp(&first, &second, sizeof first) == 0;
}

bool entrant_enter(struct entrant *entrant, const struct bench *bench) {
    enum sparse_status status = sparse_product_create(&entrant->product, bench->matrix, entrant->facts.plan);
    entrant->samples.count = 0;
    if (is_refused(status, entrant->refusal, sizeof entrant->refusal)) {
        entrant->lacks_memory = status == SPARSE_NO_MEMORY;
        return false;
    }
    entrant->facts = sparse_product_facts(entrant->product);
    bench_check(bench, entrant->product);
    entrant->products_per_sample =
        (int)fmin(ceil(sample_us / bench_time_us(bench, entrant->product, 1)), MOST_PRODUCTS_PER_SAMPLE);
    return true;
}

void entrant_leave(struct entrant *entrant) {
    sparse_product_destroy(entrant->product);
    entrant->product = NULL;
}

void entrants_time(struct entrant *const *entrants, int count, const struct bench *bench, int rounds) {
    for (int round = 0; round < rounds; round++) {
        for (int turn = 0; turn < count; turn++) {
            struct entrant *entrant = entrants[(round + turn) % count];
            samples_add(&entrant->samples, bench_time_us(bench, entrant->product, entrant->products_per_sample));
        }
    }
}

struct counted_products {
    const struct bench *bench;
    struct sparse_product *product;
};

static void multiply_for_count(void *context, bool is_counted) {
    const struct counted_products *work = context;
    bench_multiply(work->bench, work->product, is_counted ? PRODUCTS_PER_COUNT : 1);
}

const char *entrant_count(struct entrant *entrant, const struct bench *bench) {
    struct counted_products work = {bench, entrant->product};
    const char *failure =
        machine_count(&(struct counting){metrics, COUNTER_COUNT, multiply_for_count, &work}, entrant->counters);
    for (enum counter total = DRAM_READ; total <= LOAD_REQUESTS; total++)
        entrant->counters[total] /= PRODUCTS_PER_COUNT;
    entrant->has_counters = !failure;
    return failure;
}

double entrant_time_us(const struct entrant *entrant) {
    return samples_median_us(&entrant->samples);
}

double entrant_gflops(const struct entrant *entrant, const struct bench *bench) {
    return bench->entries ? 2e-3 * bench->entries / entrant_time_us(entrant) : 0;
}

bool entrants_differ(const struct entrant *first, const struct entrant *second) {
    return samples_differ(&first->samples, &second->samples);
}

double entrant_repaid_after(const struct entrant *entrant, const struct entrant *baseline) {
    double gain_us = entrant_time_us(baseline) - entrant_time_us(entrant);
    return gain_us > 0 && entrants_differ(entrant, baseline) ? ceil(1e6 * entrant->facts.conversion_s / gain_us)
                                                             : INFINITY;
}

json_t *entrant_json(const struct entrant *entrant, const struct bench *bench, const struct entrant *baseline) {
    struct sparse_plan_name name = sparse_plan_name(entrant->facts.plan);
    if (*entrant->refusal)
        return json_pack("{ss ss}", "plan", name.text, "refusal", entrant->refusal);
    return json_pack("{ss sf so si so sf so sI so}", "plan", name.text, "time_us", entrant_time_us(entrant), "noise",
                     number_or_null(samples_noise(&entrant->samples)), "samples", entrant->samples.count, "gflops",
                     number_or_null(entrant_gflops(entrant, bench)), "conversion_s", entrant->facts.conversion_s,
                     "repaid_after", number_or_null(entrant_repaid_after(entrant, baseline)), "bytes",
                     (json_int_t)entrant->facts.bytes, "counters",
                     counters_json(metrics, entrant->has_counters ? COUNTER_COUNT : 0, entrant->counters));
}
