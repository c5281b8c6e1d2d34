#include "command/spgemm/contender.h"

enum { TIMED_PRODUCTS = 5 };

static void die_of_refusal(const struct contender *contender) {
    die(EXIT_FAILURE, "%s is refused: %s", spgemm_plan_name(contender->facts.plan).text, contender->refusal);
}

/* The tuner passes over FP16 in silence, and whoever asked for it should learn why. */
static void explain_lack_of_half(const struct factors *factors) {
    struct contender half = {.facts.plan = spgemm_plan_untuned()};
    half.facts.plan.method = SPGEMM_TENSOR_FP16;
    spgemm_destroy(contender_multiply(&half, factors));
    if (*half.refusal)
        fprintf(stderr, "sparse: FP16 is refused: %s\n", half.refusal);
}

static void print_result(const struct contender *chosen, const struct factors *factors) {
    const struct spgemm_facts *facts = &chosen->facts;
    printf("The product takes %.3f ms (%.1f GFLOP/s) and %.1f MB.\nIt agrees with the CPU's%s.\n",
           1e-3 * contender_time_us(chosen), contender_gflops(chosen, factors), 1e-6 * (double)facts->peak_bytes,
           facts->method_used == SPGEMM_TENSOR_FP16 ? ", to FP16's three digits" : "");
    if (facts->method_used != facts->plan.method)
        puts("Some values are not finite, so it ran on the CUDA cores.");
    if (!spgemm_plan_uses_cusparse(facts->plan))
        printf("Without converting from and to CSR it takes %.3f ms.\n",
               1e-3 * samples_median_us(&chosen->unconverted));
    if (chosen->update.count)
        printf("Computing only the values again takes %.3f ms.\n", 1e-3 * samples_median_us(&chosen->update));
}

static struct sparse_csr compute(struct contender *chosen, const struct factors *factors, const struct request *request,
                                 struct choice *choice) {
    struct spgemm_product *product =
        request->plan ? contender_multiply(chosen, factors) : factors_tune(factors, request, choice);
    if (!product)
        die_of_refusal(chosen);
    chosen->facts = spgemm_facts(product);
    struct sparse_csr c = factors_check(factors, product);
    spgemm_destroy(product);
    return c;
}

static struct spgemm_plan read_plan(const struct request *request) {
    struct spgemm_plan plan;
    if (spgemm_plan_named(&plan, request->plan))
        die(EXIT_USAGE, "%s", sparse_error());
    if (request->allows_half && plan.method != SPGEMM_TENSOR_FP16)
        die(EXIT_USAGE, "--half is for tuning; the plan in FP16 is tensor-fp16");
    if (request->candidates == SPARSE_OWN_FORMATS)
        die(EXIT_USAGE, "--own-formats is for tuning, and --plan does not tune");
    return plan;
}

void run_spgemm(const struct request *request) {
    struct contender chosen = {0};
    struct choice choice = {0};
    if (request->plan)
        chosen.facts.plan = read_plan(request);
    struct factors factors = factors_open(request);
    struct sparse_csr c = compute(&chosen, &factors, request, &choice);
    if (request->output)
        must(sparse_write(&c, request->output));
    if (request->allows_half && !request->plan && chosen.facts.plan.method != SPGEMM_TENSOR_FP16)
        explain_lack_of_half(&factors);
    contender_time(&chosen, &factors, TIMED_PRODUCTS);
    if (*chosen.refusal)
        die_of_refusal(&chosen);
    if (request->is_json) {
        print_json(json_pack("{so so so}", "matrices", factors_json(&factors, &c), "choice",
                             request->plan ? json_null() : choice_json(&choice), "product",
                             contender_json(&chosen, &factors)));
    } else {
        factors_print_heading(&factors, &c);
        if (!request->plan)
            choice_print(&choice);
        print_result(&chosen, &factors);
    }
    sparse_csr_free(&c);
    factors_close(&factors);
}
