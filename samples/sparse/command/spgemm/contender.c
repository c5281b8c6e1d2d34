#include "command/spgemm/contender.h"

const char *const stage_names[SPGEMM_STAGE_COUNT] = {
    [SPGEMM_CONVERT_IN] = "from_csr", [SPGEMM_PAIR] = "pair",       [SPGEMM_SORT] = "sort",
    [SPGEMM_SYMBOLIC] = "symbolic",   [SPGEMM_NUMERIC] = "numeric", [SPGEMM_CONVERT_OUT] = "to_csr",
};

struct metrics {
    const char *names[SPGEMM_COUNTER_COUNT];
};

/* Operations, since the count of FP16 instructions includes some that the compiler uses to load constants. */
static struct metrics metrics_of(const struct factors *factors) {
    bool is_hopper = factors->machine.device.major == 9;
    return (struct metrics){{
        [TENSOR_FP64_OPERATIONS] = "sm__ops_path_tensor_src_fp64.sum",
        [TENSOR_FP16_OPERATIONS] =
            is_hopper ? "sm__ops_path_tensor_src_fp16.sum" : "sm__ops_path_tensor_src_fp16_dst_fp32.sum",
        [BYTES_READ] = "dram__bytes_read.sum",
        [BYTES_WRITTEN] = "dram__bytes_write.sum",
    }};
}

static bool notes_refusal(struct contender *contender, enum sparse_status status) {
    return is_refused(status, contender->refusal, sizeof contender->refusal);
}

struct spgemm_product *contender_multiply(struct contender *contender, const struct factors *factors) {
    struct spgemm_product *product = NULL;
    if (!*contender->refusal && !notes_refusal(contender, factors_multiply(factors, contender->facts.plan, &product)))
        contender->facts = spgemm_facts(product);
    return product;
}

static double whole_us(const struct spgemm_facts *facts) {
    double sum = 0;
    for (enum spgemm_stage stage = 0; stage < SPGEMM_STAGE_COUNT; stage++)
        sum += facts->stage_us[stage];
    return sum;
}

static void note_product(struct contender *contender) {
    const double *stage_us = contender->facts.stage_us;
    samples_add(&contender->whole, whole_us(&contender->facts));
    samples_add(&contender->unconverted,
                whole_us(&contender->facts) - stage_us[SPGEMM_CONVERT_IN] - stage_us[SPGEMM_CONVERT_OUT]);
    for (enum spgemm_stage stage = 0; stage < SPGEMM_STAGE_COUNT; stage++)
        samples_add(&contender->stages[stage], stage_us[stage]);
}

static void time_update(struct contender *contender, struct spgemm_product *product) {
    struct spgemm_plan plan = contender->facts.plan;
    bool keeps_structure = !spgemm_plan_uses_cusparse(plan) || plan.method == SPGEMM_CUSPARSE_REUSE;
    if (keeps_structure && !notes_refusal(contender, spgemm_update(product, NULL, NULL))) {
        struct spgemm_facts facts = spgemm_facts(product);
        samples_add(&contender->update, whole_us(&facts));
    }
}

/* The first product leaves the pool and the caches as this plan needs them. */
void contender_time(struct contender *contender, const struct factors *factors, int times) {
    spgemm_destroy(contender_multiply(contender, factors));
    for (struct spgemm_product *product; times-- && (product = contender_multiply(contender, factors));) {
        note_product(contender);
        time_update(contender, product);
        spgemm_destroy(product);
    }
}

struct counted_product {
    struct contender *contender;
    const struct factors *factors;
};

static void multiply_for_count(void *context, __attribute__((unused)) bool is_counted) {
    const struct counted_product *work = context;
    spgemm_destroy(contender_multiply(work->contender, work->factors));
}

const char *contender_count(struct contender *contender, const struct factors *factors) {
    struct counted_product work = {contender, factors};
    struct metrics metrics = metrics_of(factors);
    const char *failure = machine_count(
        &(struct counting){metrics.names, SPGEMM_COUNTER_COUNT, multiply_for_count, &work}, contender->counters);
    contender->has_counters = !failure;
    return failure;
}

double contender_time_us(const struct contender *contender) {
    return samples_median_us(&contender->whole);
}

double contender_gflops(const struct contender *contender, const struct factors *factors) {
    return factors->terms ? 2e-3 * (double)factors->terms / contender_time_us(contender) : 0;
}

static json_t *blocks_json(const struct contender *contender) {
    const struct spgemm_facts *facts = &contender->facts;
    json_t *stages = json_object();
    for (enum spgemm_stage stage = 0; stage < SPGEMM_STAGE_COUNT; stage++)
        json_object_set_new(stages, stage_names[stage], json_real(samples_median_us(&contender->stages[stage])));
    return json_pack("{sf so si si si si sb}", "without_conversion_us", samples_median_us(&contender->unconverted),
                     "stage_us", stages, "a_blocks", facts->a_blocks, "b_blocks", facts->b_blocks, "c_blocks",
                     facts->c_blocks, "pairs", facts->pairs, "used_tensor_cores",
                     facts->method_used != SPGEMM_CUDA_CORES);
}

json_t *contender_json(const struct contender *contender, const struct factors *factors) {
    struct sparse_plan_name name = spgemm_plan_name(contender->facts.plan);
    if (*contender->refusal)
        return json_pack("{ss ss}", "plan", name.text, "refusal", contender->refusal);
    struct metrics metrics = metrics_of(factors);
    json_t *row = json_pack(
        "{ss sf sf si so so sI sI so}", "plan", name.text, "time_us", contender_time_us(contender), "noise",
        samples_noise(&contender->whole), "samples", contender->whole.count, "gflops",
        number_or_null(contender_gflops(contender, factors)), "update_us",
        number_or_null(samples_median_us(&contender->update)), "bytes", (json_int_t)contender->facts.bytes,
        "peak_bytes", (json_int_t)contender->facts.peak_bytes, "counters",
        counters_json(metrics.names, contender->has_counters ? SPGEMM_COUNTER_COUNT : 0, contender->counters));
    if (!spgemm_plan_uses_cusparse(contender->facts.plan))
        json_object_update_new(row, blocks_json(contender));
    return row;
}
