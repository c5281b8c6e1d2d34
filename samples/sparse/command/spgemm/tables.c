/* A contest as text, within 80 columns. */
#include "command/spgemm/contest.h"

static void print_name(const struct contest *contest, const struct contender *contender) {
    printf("%c %-27s", contender == contest->chosen ? '*' : ' ', spgemm_plan_name(contender->facts.plan).text);
}

static double median_ms(const struct samples *samples) {
    return 1e-3 * samples_median_us(samples);
}

static void print_times(const struct contest *contest) {
    printf("  %-27s %10s %8s %6s %10s %9s\n", "each method's best", "ms", "GFLOP/s", "noise", "values ms", "peak MB");
    for (int rank = 0; rank < contest->finalist_count; rank++) {
        const struct contender *own = contest->finalists[rank];
        bool ties = rank && !samples_differ(&own->whole, &contest->finalists[rank - 1]->whole);
        char update[16] = "-";
        if (own->update.count)
            snprintf(update, sizeof update, "%.3f", median_ms(&own->update));
        print_name(contest, own);
        printf(" %c%9.3f %8.1f %5.1f%% %10s %9.1f\n", ties ? '=' : ' ', median_ms(&own->whole),
               contender_gflops(own, &contest->factors), 100 * samples_noise(&own->whole), update,
               1e-6 * (double)own->facts.peak_bytes);
    }
    puts("* gputune's choice\n= within the noise of the row above\nvalues: computing them again, with the structure "
         "kept");
}

/* The fastest finalist of one side; null if none ran. */
static const struct contender *best_of(const struct contest *contest, bool is_cusparse) {
    for (int rank = 0; rank < contest->finalist_count; rank++)
        if (spgemm_plan_uses_cusparse(contest->finalists[rank]->facts.plan) == is_cusparse)
            return contest->finalists[rank];
    return NULL;
}

static void print_stages(const struct contest *contest, const struct spgemm_facts *facts) {
    static const int widths[SPGEMM_STAGE_COUNT] = {8, 7, 7, 8, 7, 7};
    printf("\n  %-27s", "stages, in ms");
    for (enum spgemm_stage stage = 0; stage < SPGEMM_STAGE_COUNT; stage++)
        printf(" %*s", widths[stage], stage_names[stage]);
    putchar('\n');
    for (int rank = 0; rank < contest->finalist_count; rank++) {
        const struct contender *own = contest->finalists[rank];
        if (spgemm_plan_uses_cusparse(own->facts.plan))
            continue;
        print_name(contest, own);
        for (enum spgemm_stage stage = 0; stage < SPGEMM_STAGE_COUNT; stage++)
            printf(" %*.3f", widths[stage], median_ms(&own->stages[stage]));
        putchar('\n');
    }
    printf("blocks: %d in A, %d in B, %d in C\npairs: %d, each with %.1f of the 512 possible multiplications\n",
           facts->a_blocks, facts->b_blocks, facts->c_blocks, facts->pairs,
           facts->pairs ? (double)contest->factors.terms / facts->pairs : 0);
}

static void print_counters(const struct contest *contest) {
    if (contest->counters_note)
        printf("\nNo counters: %s.\n", contest->counters_note);
    if (!contest->finalists[0]->has_counters)
        return;
    printf("\n  %-27s %19s %19s %9s\n", "counters", "FP64 Tensor FLOP", "FP16 Tensor FLOP", "DRAM MB");
    for (int rank = 0; rank < contest->finalist_count && contest->finalists[rank]->has_counters; rank++) {
        const double *counters = contest->finalists[rank]->counters;
        print_name(contest, contest->finalists[rank]);
        printf(" %19.0f %19.0f %9.1f\n", counters[TENSOR_FP64_OPERATIONS], counters[TENSOR_FP16_OPERATIONS],
               1e-6 * (counters[BYTES_READ] + counters[BYTES_WRITTEN]));
    }
}

/* Without `shows_all`, the first refusal of each method. */
static void print_others(const struct contest *contest, bool shows_all) {
    const struct contender *last = NULL;
    for (const struct contender *each = contest->all; each < contest->all + contest->count; each++) {
        if (!shows_all && (!*each->refusal || (last && last->facts.plan.method == each->facts.plan.method)))
            continue;
        if (!last)
            putchar('\n');
        last = each;
        if (*each->refusal) {
            printf("  %s is refused:\n      %s\n", spgemm_plan_name(each->facts.plan).text, each->refusal);
        } else {
            print_name(contest, each);
            printf(" %10.3f %8.1f\n", median_ms(&each->whole), contender_gflops(each, &contest->factors));
        }
    }
}

static void print_verdict(const struct contest *contest) {
    const struct contender *own = best_of(contest, false), *peer = best_of(contest, true);
    putchar('\n');
    choice_print(&contest->choice);
    bool has_left_tensor_cores = false;
    for (const struct contender *each = contest->all; each < contest->all + contest->count; each++)
        has_left_tensor_cores |= !*each->refusal && each->facts.method_used != each->facts.plan.method;
    if (has_left_tensor_cores)
        puts("Some values are not finite, so every bmSPARSE plan ran on the CUDA cores.");
    if (own && peer && samples_median_us(&own->unconverted) > 0)
        printf("bmSPARSE is %.2f times as fast as cuSPARSE's best (%.2f without conversion).\n",
               contender_time_us(peer) / contender_time_us(own),
               contender_time_us(peer) / samples_median_us(&own->unconverted));
}

void contest_print(const struct contest *contest, bool shows_all) {
    const struct contender *own = best_of(contest, false);
    factors_print_heading(&contest->factors, &contest->c);
    print_times(contest);
    if (own)
        print_stages(contest, &own->facts);
    print_counters(contest);
    print_others(contest, shows_all);
    print_verdict(contest);
}
