#include "tuner/final.h"

#include "core/metrics.h"
#include "core/statistics.h"
#include "system/clock.h"
#include <math.h>

enum { MOST_FINALISTS = 3 };
/* Screening is not so rough as to hide a winner this far behind the best. */
static const double finalist_margin = 1.25;

/* Values of a metric that lie this near the least count as equal, and then time decides. */
static const double metric_margin = 1.015;
/* Counting the floating-point operations of a launch this long takes nearly a tenth of the budget. */
static const double operations_budget_share = 0.001;

struct finalist {
    struct result *result;
    struct samples samples;
};

struct final {
    struct progress *progress;
    struct finalist entrants[1 + MOST_FINALISTS]; /* the original first */
    size_t count;
};

bool is_contender(const struct result *result) {
    return result->status == STATUS_OK && !result->is_original && result->time_us > 0;
}

/* The highest cost that can win. */
static double cost_limit(const struct progress *progress) {
    const struct record *record = progress->tuning->record;
    double least = progress_cost(progress, &record->original);
    LIST_EACH (result, record->results)
        if (is_contender(result) && progress_cost(progress, result) >= 0)
            least = fmin(least, progress_cost(progress, result));
    return progress->metric ? metric_margin * least : INFINITY;
}

static struct result *fastest_outsider(const struct final *final) {
    struct result *fastest = NULL;
    double limit = cost_limit(final->progress);
    LIST_EACH (result, final->progress->tuning->record->results) {
        double cost = progress_cost(final->progress, result);
        bool is_eligible =
            is_contender(result) && cost >= 0 && cost <= limit && (!fastest || result->time_us < fastest->time_us);
        for (size_t index = 0; is_eligible && index < final->count; index++)
            is_eligible = final->entrants[index].result != result;
        if (is_eligible)
            fastest = result;
    }
    return fastest;
}

/* A stored result may be of a launch that the point no longer gives, if the budget ended screening before it. */
static bool admit(struct final *final, struct result *result) {
    struct runner *runner = final->progress->tuning->runner;
    struct candidate candidate = runner->operations->examine(runner, result->point);
    if (candidate.status != STATUS_OK || candidate.signature != result->signature) {
        result_set(result, candidate.status == STATUS_OK ? STATUS_SKIPPED : candidate.status, candidate.detail.text);
        result->signature = 0;
        return true;
    }
    if (candidate.is_on_demand && !candidate.lacks_code)
        runner->operations->inspect(runner, result->point, &candidate); /* it may be damaged */
    if ((candidate.lacks_code && !progress_compile(final->progress, result->point)) ||
        !progress_validate(final->progress, result))
        return false;
    if (result->status == STATUS_OK)
        final->entrants[final->count++].result = result;
    return true;
}

static bool choose_finalists(struct final *final) {
    struct result *next;
    while (final->count <= MOST_FINALISTS && (next = fastest_outsider(final))) {
        if (final->count > 1 && next->time_us > finalist_margin * final->entrants[1].result->time_us)
            break;
        if (!admit(final, next))
            return false;
    }
    return true;
}

static bool time_in_turns(struct final *final) {
    const struct tuning *tuning = final->progress->tuning;
    double round_s = 0;
    for (size_t round = 0; !final_is_done(round, round_s, clock_now_s() >= tuning->deadline_s); round++) {
        double began_s = clock_now_s();
        for (size_t turn = 0; turn < final->count; turn++) {
            struct finalist *entrant = &final->entrants[(round + turn) % final->count];
            double time_us = 0;
            if (entrant->result->status == STATUS_OK &&
                !tuning->runner->operations->time(tuning->runner, entrant->result, &time_us))
                return false;
            samples_add(&entrant->samples, time_us);
        }
        round_s = clock_now_s() - began_s;
    }
    return true;
}

static size_t name_winner(struct final *final) {
    const struct finalist *original = &final->entrants[0], *best = original;
    bool original_is_out = progress_cost(final->progress, original->result) > cost_limit(final->progress);
    for (struct finalist *entrant = final->entrants; entrant < final->entrants + final->count; entrant++) {
        if (entrant->result->status != STATUS_OK)
            continue;
        entrant->result->time_us = samples_median(&entrant->samples);
        entrant->result->is_unsaved = true;
        bool is_faster = entrant->result->time_us < best->result->time_us;
        if (original_is_out ? is_faster || best == original
                            : is_faster && is_clearly_faster(&entrant->samples, &original->samples))
            best = entrant;
    }
    return best->result->point;
}

/* Those that steered the search are only a few. */
static bool has_all_counters(const struct result *result) {
    return json_object_size(result->counters) > METRIC_COUNT / 2;
}

static struct metric_list hardware_metrics(void) {
    return metrics_between(0, METRIC_LOAD_EFFICIENCY);
}

static struct metric_list instrumented_metrics(const struct tuning *tuning, const struct result *result) {
    bool is_long = 1e-6 * result->time_us > operations_budget_share * tuning->settings->budget_s;
    return metrics_between(METRIC_LOAD_EFFICIENCY, is_long ? METRIC_FP32_OPERATIONS : METRIC_COUNT);
}

bool final_prepare_counters(const struct progress *progress) {
    const struct tuning *tuning = progress->tuning;
    struct metric_list first = hardware_metrics(), second = instrumented_metrics(tuning, &tuning->record->original);
    tuning->runner->operations->prepare_counting(tuning->runner, first.names);
    return tuning->runner->operations->prepare_counting(tuning->runner, second.names);
}

static bool count_in_budget(struct progress *progress, struct result *result, struct metric_list metrics) {
    struct phrase *note = &progress->tuning->record->counters_note;
    if (!*note->text && clock_now_s() >= progress->tuning->deadline_s)
        *note = phrase_format("the budget was spent");
    return !*note->text && progress_count(progress, result, metrics.names);
}

/* Instrumenting comes last and apart, since it disturbs the caches for the passes around it. */
static void read_counters(struct final *final) {
    const struct tuning *tuning = final->progress->tuning;
    struct result *counted[1 + MOST_FINALISTS];
    size_t count = 0;
    for (struct finalist *entrant = final->entrants; entrant < final->entrants + final->count; entrant++)
        if (!has_all_counters(entrant->result) && entrant->result->status == STATUS_OK &&
            count_in_budget(final->progress, entrant->result, hardware_metrics()))
            counted[count++] = entrant->result;
    for (size_t index = 0; index < count && !tuning->runner->is_recorded; index++)
        count_in_budget(final->progress, counted[index], instrumented_metrics(tuning, counted[index]));
    tuning->runner->operations->stop_counting(tuning->runner);
}

void final_count_ahead(struct progress *progress) {
    struct final final = {progress, {{.result = &progress->tuning->record->original}}, 1};
    for (struct result *next; final.count <= MOST_FINALISTS && (next = fastest_outsider(&final)) && next->was_launched;)
        final.entrants[final.count++].result = next;
    read_counters(&final);
    progress->has_counted_ahead = true;
}

bool hold_final(struct progress *progress, bool reads_counters) {
    const struct tuning *tuning = progress->tuning;
    struct final final = {progress, {{.result = &tuning->record->original}}, 1};
    if (!progress_start_runner(progress) || !choose_finalists(&final) || !time_in_turns(&final))
        return false;
    tuning->record->winner = name_winner(&final);
    /* A runner-up that came late is not worth turning the profiler on again. */
    bool has_enough =
        progress->has_counted_ahead && has_all_counters(record_find(tuning->record, tuning->record->winner));
    if (reads_counters && !has_enough)
        read_counters(&final);
    return true;
}
