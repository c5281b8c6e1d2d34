#include "team/hand.h"

#include "team/mail.h"
#include "tuner/report.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double idle_wait_s = 0.02;

struct chore {
    size_t point;
    bool is_compiling;
};

/* The work on one subject. */
struct shift {
    const struct hand *hand;
    json_int_t job;
    struct progress progress;
    struct runner *runner;
    LIST(struct chore) chores;
    bool has_ordered_code, is_dismissed;
};

static bool send_report(const struct shift *shift, json_t *report) {
    json_object_set_new(report, "job", json_integer(shift->job));
    return mail_send(shift->hand->network, shift->hand->coordinator, MAILBOX_REPORTS, report);
}

/* Code is ordered at once, so that it compiles while earlier points are tried. */
static bool take_order(struct shift *shift, const json_t *order) {
    struct runner *runner = shift->runner;
    const json_t *point = json_object_get(order, "point"), *best = json_object_get(order, "best_us");
    shift->is_dismissed = !point;
    if (shift->is_dismissed)
        return true;
    struct chore *chore = LIST_ADD(shift->chores);
    if (!chore)
        return obstruct_no_memory(&runner->obstacle);
    if (best)
        shift->progress.best_us = fmin(shift->progress.best_us, json_number_value(best));
    chore->point = json_integer_value(point);
    chore->is_compiling = runner->operations->examine(runner, chore->point).lacks_code;
    shift->has_ordered_code |= chore->is_compiling;
    return !chore->is_compiling || runner->operations->order(runner, chore->point);
}

static bool take_orders(struct shift *shift) {
    bool goes_on = true;
    while (goes_on && !shift->is_dismissed) {
        int sender;
        json_t *order = mail_await(shift->hand->network, MAILBOX_ORDERS, shift->chores.count ? 0 : INFINITY, &sender);
        if (!order)
            break;
        goes_on = take_order(shift, order);
        json_decref(order);
    }
    return goes_on;
}

static struct chore *ready_chore(const struct shift *shift) {
    LIST_EACH (chore, shift->chores)
        if (!chore->is_compiling || !shift->runner->operations->is_compiling(shift->runner, chore->point))
            return chore;
    return NULL;
}

static bool do_chore(struct shift *shift, struct chore *chore) {
    struct assessment assessment;
    size_t point = chore->point;
    if (!trial_assess(&shift->progress, point, &assessment))
        return false;
    if (assessment.standing == STANDING_NEEDS_CODE) { /* what the cache had was damaged */
        chore->is_compiling = shift->has_ordered_code = true;
        return shift->runner->operations->order(shift->runner, point);
    }
    if (assessment.standing == STANDING_NEEDS_TRIAL && !trial_run(&shift->progress, point, &assessment.candidate))
        return false;
    memmove(chore, chore + 1, (shift->chores.items + --shift->chores.count - chore) * sizeof *chore);
    return send_report(shift, report_make(&shift->progress, point, &assessment)) ||
           obstruct_no_memory(&shift->runner->obstacle);
}

static bool take_step(struct shift *shift) {
    struct runner *runner = shift->runner;
    if (shift->has_ordered_code && !runner->operations->await_code(runner, 0))
        return false;
    struct chore *chore = ready_chore(shift);
    bool goes_on = chore                         ? do_chore(shift, chore)
                   : shift->progress.has_started ? runner->operations->await_code(runner, idle_wait_s)
                                                 : progress_start_runner(&shift->progress);
    if (runner->operations->rest)
        runner->operations->rest(runner);
    return goes_on;
}

static void work(struct shift *shift, const struct subject *subject, const json_t *first_order,
                 struct obstacle *obstacle) {
    const struct tuning *tuning = &subject->tuning;
    if (subject->seal != (uint64_t)json_integer_value(json_object_get(first_order, "seal")))
        return (void)obstruct(obstacle, OBSTACLE_MACHINE, "its file is not the same as the coordinator's");
    shift->runner = tuning->runner;
    shift->progress = (struct progress){.tuning = tuning, .metric = tuning->metric, .best_us = INFINITY};
    bool goes_on = take_order(shift, first_order);
    while (goes_on && take_orders(shift) && !shift->is_dismissed)
        goes_on = take_step(shift);
    *obstacle = tuning->runner->obstacle;
    index_clear(&shift->progress.by_identity);
    free(shift->chores.items);
}

/* Its store only spares comparisons. The coordinator keeps the results. */
static void do_shift(const struct hand *hand, json_int_t job, const json_t *first_order) {
    struct shift shift = {.hand = hand, .job = job};
    struct obstacle obstacle = {0};
    struct store *store = store_open(NULL, true, &(struct phrase){""});
    struct subject *subject = hand->subjects->open(hand->subjects, job, &hand->settings, store, &obstacle);
    if (subject) {
        work(&shift, subject, first_order, &obstacle);
        hand->subjects->close(subject);
    }
    store_close(store);
    if (obstacle.kind)
        send_report(&shift, json_pack("{si so}", "obstacle", (int)obstacle.kind, "reason",
                                      json_from_bytes(obstacle.reason.text)));
}

void hand_serve(const struct hand *hand) {
    for (json_int_t last_job = -1;;) {
        int sender;
        json_t *order = mail_await(hand->network, MAILBOX_ORDERS, INFINITY, &sender);
        json_int_t job = json_integer_value(json_object_get(order, "job"));
        /* Orders may still come for a job that it has given up. */
        if (job > last_job && json_object_get(order, "point")) {
            last_job = job;
            do_shift(hand, job, order);
        }
        json_decref(order);
    }
}
