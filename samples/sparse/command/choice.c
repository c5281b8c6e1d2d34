#include "command/choice.h"

#include <time.h>

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

struct choice choice_make(const struct bench *bench, enum sparse_candidates candidates) {
    struct sparse_product *product;
    double began_s = now_s();
    must(sparse_product_tune(&product, bench->matrix, candidates));
    struct choice choice = {sparse_product_facts(product).plan, gputune_decision_of("spmv", -1), now_s() - began_s};
    bench_check(bench, product);
    sparse_product_destroy(product);
    return choice;
}

/* From the decision's plan to the untuned one. */
static bool has_fallen_back(const struct choice *choice) {
    return *choice->decision.config && !strstr(choice->decision.config, "SPARSE_MERGE") &&
           choice->plan.format == SPARSE_MERGE;
}

static bool is_decided(const struct choice *choice) {
    return !has_fallen_back(choice) &&
           (choice->decision.outcome == GPUTUNE_TUNED || choice->decision.outcome == GPUTUNE_CACHED);
}

static const char *reason(const struct choice *choice) {
    if (choice->decision.outcome == GPUTUNE_NOT_MET)
        return "gputune is off or missing, or there is no memory for its trials";
    if (has_fallen_back(choice))
        return "the winner found no memory";
    return is_decided(choice) && !choice->decision.is_complete ? "the search was cut short, and the next run resumes it"
                                                               : choice->decision.reason;
}

void choice_print(const struct choice *choice) {
    struct sparse_plan_name name = sparse_plan_name(choice->plan);
    if (is_decided(choice) && choice->decision.outcome == GPUTUNE_TUNED)
        printf("Tuned in %.2g s: %s\n", choice->elapsed_s, name.text);
    else
        printf("%s: %s\n", is_decided(choice) ? "Stored for this structure" : "Not tuned", name.text);
    if (*reason(choice))
        printf("  (%s)\n", reason(choice));
}

json_t *choice_json(const struct choice *choice) {
    const char *decision = !is_decided(choice)                         ? "original"
                           : choice->decision.outcome == GPUTUNE_TUNED ? "tuned"
                                                                       : "cached";
    return json_pack("{ss ss sb so? sf}", "plan", sparse_plan_name(choice->plan).text, "decision", decision, "complete",
                     is_decided(choice) && choice->decision.is_complete, "reason", json_string(reason(choice)),
                     "elapsed_s", choice->elapsed_s);
}
