#include "command/comparison.h"

enum { SCREENING_ROUNDS = 5 };

/* One at a time, since all would not fit in the GPU's memory together. */
static void screen(struct comparison *comparison) {
    for (struct sparse_plan plan; sparse_plan_at(comparison->count, &plan);)
        comparison->count++;
    comparison->all = must_allocate(comparison->count, sizeof *comparison->all);
    for (int index = 0; index < comparison->count; index++) {
        struct entrant *entrant = &comparison->all[index];
        sparse_plan_at(index, &entrant->facts.plan);
        if (entrant_enter(entrant, &comparison->bench))
            entrants_time(&entrant, 1, &comparison->bench, SCREENING_ROUNDS);
        entrant_leave(entrant);
    }
}

static struct entrant *best_of_format(const struct comparison *comparison, enum sparse_format format) {
    struct entrant *best = NULL;
    for (struct entrant *each = comparison->all; each < comparison->all + comparison->count; each++)
        if (each->facts.plan.format == format && !*each->refusal &&
            (!best || entrant_time_us(each) < entrant_time_us(best)))
            best = each;
    return best;
}

static void admit(struct comparison *comparison, struct entrant *entrant) {
    if (entrant && !entrant->product && !*entrant->refusal && entrant_enter(entrant, &comparison->bench))
        comparison->finalists[comparison->finalist_count++] = entrant;
}

static struct entrant *admit_plan(struct comparison *comparison, struct sparse_plan plan) {
    struct entrant *entrant = comparison->all;
    while (!plans_equal(entrant->facts.plan, plan))
        entrant++;
    admit(comparison, entrant);
    if (*entrant->refusal)
        die(EXIT_FAILURE, "%s is refused: %s", sparse_plan_name(plan).text, entrant->refusal);
    return entrant;
}

static int by_time(const void *left, const void *right) {
    double first = entrant_time_us(*(struct entrant *const *)left);
    double second = entrant_time_us(*(struct entrant *const *)right);
    return (first > second) - (first < second);
}

static struct entrant *first_of_cusparse(struct entrant *const *entrants, int count) {
    for (int rank = 0; rank < count; rank++)
        if (sparse_plan_uses_cusparse(entrants[rank]->facts.plan))
            return entrants[rank];
    return NULL;
}

/* If memory runs short, it is the slowest that are left out. */
static void hold_final(struct comparison *comparison, struct sparse_plan chosen) {
    struct entrant *best[SPARSE_FORMAT_COUNT];
    int count = 0;
    for (enum sparse_format format = 0; format < SPARSE_FORMAT_COUNT; format++)
        count += (best[count] = best_of_format(comparison, format)) != NULL;
    qsort(best, count, sizeof(struct entrant *), by_time);
    struct entrant *peer = first_of_cusparse(best, count);
    comparison->chosen = admit_plan(comparison, chosen);
    comparison->baseline = admit_plan(comparison, sparse_plan_untuned());
    for (const struct entrant *each = comparison->all; each < comparison->all + comparison->count; each++)
        comparison->has_starved_cusparse |= each->lacks_memory && sparse_plan_uses_cusparse(each->facts.plan);
    admit(comparison, peer);
    comparison->has_starved_cusparse |= peer && peer->lacks_memory;
    for (int rank = 0; rank < count; rank++)
        admit(comparison, best[rank]);
    entrants_time(comparison->finalists, comparison->finalist_count, &comparison->bench, ROUNDS);
    qsort(comparison->finalists, comparison->finalist_count, sizeof(struct entrant *), by_time);
    comparison->best_cusparse = first_of_cusparse(comparison->finalists, comparison->finalist_count);
}

static json_t *finalists_json(const struct comparison *comparison) {
    json_t *finalists = json_array();
    for (int rank = 0; rank < comparison->finalist_count; rank++) {
        const struct entrant *own = comparison->finalists[rank];
        json_t *row = entrant_json(own, &comparison->bench, comparison->baseline), *ties = json_array();
        for (int other = 0; other < comparison->finalist_count; other++)
            if (other != rank && !entrants_differ(own, comparison->finalists[other]))
                json_array_append_new(ties,
                                      json_string(sparse_plan_name(comparison->finalists[other]->facts.plan).text));
        json_object_set_new(row, "within_noise_of", ties);
        json_array_append_new(finalists, row);
    }
    return finalists;
}

static json_t *comparison_json(const struct comparison *comparison) {
    json_t *plans = json_array();
    for (const struct entrant *each = comparison->all; each < comparison->all + comparison->count; each++)
        json_array_append_new(plans, entrant_json(each, &comparison->bench, comparison->baseline));
    return json_pack("{so so so so ss? sb}", "matrix", bench_json(&comparison->bench), "choice",
                     choice_json(&comparison->choice), "finalists", finalists_json(comparison), "plans", plans,
                     "counters_note", comparison->counters_note, "cusparse_lacked_memory",
                     comparison->has_starved_cusparse);
}

void run_compare(const struct request *request) {
    struct comparison comparison = {.bench = bench_open(request),
                                    .counters_note = request->skips_counters ? "they were not asked for" : NULL};
    struct sparse_plan chosen = bench_tune(&comparison.bench, request->candidates, &comparison.choice);
    screen(&comparison);
    hold_final(&comparison, chosen);
    for (int rank = 0; rank < comparison.finalist_count; rank++) {
        comparison.counters_note =
            comparison.counters_note ?: entrant_count(comparison.finalists[rank], &comparison.bench);
        entrant_leave(comparison.finalists[rank]);
    }
    if (request->is_json)
        print_json(comparison_json(&comparison));
    else
        comparison_print(&comparison, request->shows_all);
    free(comparison.all);
    bench_close(&comparison.bench);
}
