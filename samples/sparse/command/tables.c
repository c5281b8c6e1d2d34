/* A comparison as text, within 80 columns. */
#include "command/comparison.h"
#include <math.h>

static void print_name(const struct comparison *comparison, const struct entrant *entrant) {
    printf("%c %-34s", entrant == comparison->chosen ? '*' : ' ', sparse_plan_name(entrant->facts.plan).text);
}

static void print_times(const struct comparison *comparison) {
    printf("  %-34s %9s %7s %6s %10s %7s\n", "each format's best", "us", "GFLOP/s", "noise", "convert ms", "repaid");
    for (int rank = 0; rank < comparison->finalist_count; rank++) {
        const struct entrant *own = comparison->finalists[rank];
        double repaid_after = entrant_repaid_after(own, comparison->baseline);
        bool ties = rank && !entrants_differ(own, comparison->finalists[rank - 1]);
        print_name(comparison, own);
        printf(" %c%8.1f %7.1f %5.1f%% %10.2f", ties ? '=' : ' ', entrant_time_us(own),
               entrant_gflops(own, &comparison->bench), 100 * samples_noise(&own->samples),
               1e3 * own->facts.conversion_s);
        if (isfinite(repaid_after))
            printf(" %7.0f\n", repaid_after);
        else
            printf(" %7s\n", "-");
    }
    printf("* gputune's choice\n"
           "= within the noise of the row above; every other step exceeds it\n"
           "repaid: after this many products, against %s on the CSR arrays\n",
           sparse_plan_name(sparse_plan_untuned()).text);
}

static void print_counters(const struct comparison *comparison) {
    if (comparison->counters_note)
        printf("\nNo counters: %s.\n", comparison->counters_note);
    if (!comparison->finalists[0]->has_counters)
        return;
    printf("\n  %-34s %7s %6s %7s %6s %6s %6s\n", "", "DRAM", "over", "sectors", "L2", "occu-", "active");
    printf("  %-34s %7s %6s %7s %6s %6s %6s\n", "", "MB", "least", "a load", "hits", "pancy", "lanes");
    for (int rank = 0; rank < comparison->finalist_count && comparison->finalists[rank]->has_counters; rank++) {
        const double *counters = comparison->finalists[rank]->counters;
        double bytes = counters[DRAM_READ] + counters[DRAM_WRITTEN];
        print_name(comparison, comparison->finalists[rank]);
        printf(" %7.1f %6.2f %7.1f %5.0f%% %5.0f%% %6.1f\n", 1e-6 * bytes,
               bytes / fmax(comparison->bench.least_bytes, 1),
               counters[LOAD_SECTORS] / fmax(counters[LOAD_REQUESTS], 1), counters[L2_HITS], counters[OCCUPANCY],
               counters[ACTIVE_LANES]);
    }
    printf("least: the values, x and y, moved once (%.1f MB); what L2 keeps is not moved\n",
           1e-6 * comparison->bench.least_bytes);
}

static bool has_finalist(const struct comparison *comparison, enum sparse_format format) {
    for (int rank = 0; rank < comparison->finalist_count; rank++)
        if (comparison->finalists[rank]->facts.plan.format == format)
            return true;
    return false;
}

/* Without `shows_all`, one refusal for each format that the final lacks. */
static void print_others(const struct comparison *comparison, bool shows_all) {
    const struct entrant *last = NULL;
    for (const struct entrant *each = comparison->all; each < comparison->all + comparison->count; each++) {
        enum sparse_format format = each->facts.plan.format;
        bool is_news =
            *each->refusal && !has_finalist(comparison, format) && !(last && last->facts.plan.format == format);
        if (!shows_all && !is_news)
            continue;
        if (!last)
            putchar('\n');
        last = each;
        if (*each->refusal) {
            printf("  %s is refused:\n      %s\n", sparse_plan_name(each->facts.plan).text, each->refusal);
        } else {
            print_name(comparison, each);
            printf(" %9.1f %7.1f\n", entrant_time_us(each), entrant_gflops(each, &comparison->bench));
        }
    }
}

static void print_verdict(const struct comparison *comparison) {
    const struct entrant *chosen = comparison->chosen, *peer = comparison->best_cusparse;
    putchar('\n');
    choice_print(&comparison->choice);
    if (peer && peer != chosen && entrant_time_us(chosen) > 0)
        printf("That is %.2f times as fast as cuSPARSE's best, which is %s the noise.\n",
               entrant_time_us(peer) / entrant_time_us(chosen), entrants_differ(chosen, peer) ? "beyond" : "within");
    if (comparison->has_starved_cusparse)
        puts("Some of cuSPARSE's plans found no memory, and might have been faster.");
}

void comparison_print(const struct comparison *comparison, bool shows_all) {
    bench_print_heading(&comparison->bench);
    print_times(comparison);
    print_counters(comparison);
    print_others(comparison, shows_all);
    print_verdict(comparison);
}
