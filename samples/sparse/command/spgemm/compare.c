#include "command/spgemm/contest.h"

enum { SCREENING_SAMPLES = 3 };

static void enrol(struct contest *contest, bool allows_half) {
    struct spgemm_plan plan;
    int plan_count = 0;
    while (spgemm_plan_at(plan_count, &plan))
        plan_count++;
    contest->all = must_allocate(plan_count, sizeof *contest->all);
    for (int index = 0; spgemm_plan_at(index, &plan); index++)
        if (allows_half || plan.method != SPGEMM_TENSOR_FP16)
            contest->all[contest->count++].facts.plan = plan;
}

static void choose(struct contest *contest, const struct request *request) {
    struct spgemm_product *product = factors_tune(&contest->factors, request, &contest->choice);
    struct spgemm_plan plan = spgemm_facts(product).plan;
    contest->c = factors_check(&contest->factors, product);
    spgemm_destroy(product);
    contest->chosen = contest->all;
    while (memcmp(&contest->chosen->facts.plan, &plan, sizeof plan) != 0)
        contest->chosen++;
}

static struct contender *best_of_method(const struct contest *contest, enum spgemm_method method) {
    struct contender *best = NULL;
    for (struct contender *each = contest->all; each < contest->all + contest->count; each++)
        if (each->facts.plan.method == method && !*each->refusal &&
            (!best || contender_time_us(each) < contender_time_us(best)))
            best = each;
    return best;
}

/* Its samples from screening are dropped, since it was picked for them. */
static void admit(struct contest *contest, struct contender *contender) {
    *contender = (struct contender){.facts = contender->facts};
    contest->finalists[contest->finalist_count++] = contender;
}

static void check(const struct contest *contest, struct contender *contender) {
    struct spgemm_product *product = contender_multiply(contender, &contest->factors);
    struct sparse_csr c = product ? factors_check(&contest->factors, product) : (struct sparse_csr){0};
    sparse_csr_free(&c);
    spgemm_destroy(product);
}

static int by_time(const void *left, const void *right) {
    double first = contender_time_us(*(struct contender *const *)left),
           second = contender_time_us(*(struct contender *const *)right);
    return (first > second) - (first < second);
}

static void hold_final(struct contest *contest) {
    for (enum spgemm_method method = 0; method < SPGEMM_METHOD_COUNT; method++) {
        struct contender *best = best_of_method(contest, method);
        if (best && best != contest->chosen) {
            admit(contest, best);
            check(contest, best);
        }
    }
    admit(contest, contest->chosen);
    for (int round = 0; round < SPGEMM_ROUNDS; round++)
        for (int turn = 0; turn < contest->finalist_count; turn++)
            contender_time(contest->finalists[(round + turn) % contest->finalist_count], &contest->factors, 1);
    for (struct contender **each = contest->finalists; each < contest->finalists + contest->finalist_count; each++)
        if (*(*each)->refusal)
            die(EXIT_FAILURE, "%s ran at first, and was then refused: %s", spgemm_plan_name((*each)->facts.plan).text,
                (*each)->refusal);
    qsort(contest->finalists, contest->finalist_count, sizeof(struct contender *), by_time);
}

static json_t *contest_json(const struct contest *contest) {
    json_t *finalists = json_array(), *plans = json_array();
    for (int rank = 0; rank < contest->finalist_count; rank++)
        json_array_append_new(finalists, contender_json(contest->finalists[rank], &contest->factors));
    for (const struct contender *each = contest->all; each < contest->all + contest->count; each++)
        json_array_append_new(plans, contender_json(each, &contest->factors));
    return json_pack("{so so so so ss?}", "matrices", factors_json(&contest->factors, &contest->c), "choice",
                     choice_json(&contest->choice), "finalists", finalists, "plans", plans, "counters_note",
                     contest->counters_note);
}

void run_spgemm_compare(const struct request *request) {
    struct contest contest = {.factors = factors_open(request),
                              .counters_note = request->skips_counters ? "they were not asked for" : NULL};
    enrol(&contest, request->allows_half);
    choose(&contest, request);
    /* Each algorithm of cuSPARSE has one plan, so it need only show that it runs. */
    for (struct contender *each = contest.all; each < contest.all + contest.count; each++)
        contender_time(each, &contest.factors, spgemm_plan_uses_cusparse(each->facts.plan) ? 0 : SCREENING_SAMPLES);
    hold_final(&contest);
    for (int rank = 0; rank < contest.finalist_count && !contest.counters_note; rank++)
        contest.counters_note = contender_count(contest.finalists[rank], &contest.factors);
    if (request->is_json)
        print_json(contest_json(&contest));
    else
        contest_print(&contest, request->shows_all);
    free(contest.all);
    sparse_csr_free(&contest.c);
    factors_close(&contest.factors);
}
