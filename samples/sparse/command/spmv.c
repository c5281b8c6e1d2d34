#include "command/entrant.h"
#include <math.h>

/* Twice, since a first conversion also pays for loading its kernels. */
static void enter_or_die(struct entrant *entrant, const struct bench *bench) {
    for (int turn = 0; turn < 2; turn++) {
        entrant_leave(entrant);
        if (!entrant_enter(entrant, bench))
            die(EXIT_FAILURE, "%s is refused: %s", sparse_plan_name(entrant->facts.plan).text, entrant->refusal);
    }
}

static void print_result(const struct entrant *chosen, const struct entrant *baseline, const struct bench *bench) {
    double repaid_after = entrant_repaid_after(chosen, baseline);
    printf("A product takes %.1f us (%.1f GFLOP/s), and agrees with the CPU's.\n", entrant_time_us(chosen),
           entrant_gflops(chosen, bench));
    if (plans_equal(chosen->facts.plan, sparse_plan_untuned()))
        return;
    printf("Merge-path CSR, which needs no conversion, takes %.1f us.\n", entrant_time_us(baseline));
    printf("Converting takes %.2f ms and %.1f MB, ", 1e3 * chosen->facts.conversion_s,
           1e-6 * (double)chosen->facts.bytes);
    if (isfinite(repaid_after))
        printf("and is repaid after %.0f product%s.\n", repaid_after, repaid_after == 1 ? "" : "s");
    else
        puts("and gains nothing beyond the noise.");
}

void run_spmv(const struct request *request) {
    struct choice choice = {0};
    struct sparse_plan plan = {0};
    if (request->plan && sparse_plan_named(&plan, request->plan))
        die(EXIT_USAGE, "%s", sparse_error());
    struct bench bench = bench_open(request);
    if (!request->plan)
        plan = bench_tune(&bench, request->candidates, &choice);
    struct entrant chosen = {.facts.plan = plan}, baseline = {.facts.plan = sparse_plan_untuned()};
    enter_or_die(&chosen, &bench);
    enter_or_die(&baseline, &bench);
    entrants_time((struct entrant *[]){&chosen, &baseline}, 2, &bench, ROUNDS);
    if (request->is_json) {
        print_json(json_pack("{so so so so}", "matrix", bench_json(&bench), "choice",
                             request->plan ? json_null() : choice_json(&choice), "product",
                             entrant_json(&chosen, &bench, &baseline), "baseline",
                             entrant_json(&baseline, &bench, &baseline)));
    } else {
        bench_print_heading(&bench);
        if (!request->plan)
            choice_print(&choice);
        print_result(&chosen, &baseline, &bench);
    }
    entrant_leave(&chosen);
    entrant_leave(&baseline);
    bench_close(&bench);
}
