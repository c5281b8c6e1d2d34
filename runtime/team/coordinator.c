#include "team/coordinator.h"

#include "log/console.h"
#include "system/clock.h"
#include "team/mail.h"
#include "team/roster.h"
#include "tuner/report.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A walk's compilers each get a small batch. Larger ones would leave some ranks idle at the end. */
enum { WALK_POINTS_PER_COMPILER = 4 };

struct coordinator {
    struct crew crew;
    const struct team *team;
    const struct subject *subject;
    json_int_t job;
    struct log *log;
    struct roster roster;
    size_t *trials; /* for each member */
    double best_us;
    struct obstacle last_obstacle;
};

/* Besides what it compiles, a rank has one point on its GPU, and in a walk the next one waiting. */
static void set_room(struct crew *crew, bool has_model) {
    struct coordinator *self = (struct coordinator *)crew;
    for (size_t post = 0; post < self->roster.post_count; post++) {
        size_t compilers = self->subject->code_params ? self->team->group.items[post].compilers : 0;
        self->roster.posts[post].room = has_model ? compilers + 1 : compilers * WALK_POINTS_PER_COMPILER + 2;
    }
}

static bool has_room(const struct crew *crew) {
    const struct roster *roster = &((const struct coordinator *)crew)->roster;
    size_t post;
    return !roster_choose(roster, &post) || roster->posts[post].load < roster->posts[post].room;
}

static bool assign(struct coordinator *self, size_t point, size_t post, struct obstacle *obstacle) {
    bool is_sent = roster_assign(&self->roster, point, post, clock_now_s()) &&
                   mail_send(&self->team->network, self->team->group.items[post].rank, MAILBOX_ORDERS,
                             json_pack("{sI sI sI so*}", "job", self->job, "seal", (json_int_t)self->subject->seal,
                                       "point", (json_int_t)point, "best_us", json_real(self->best_us)));
    self->crew.pending = self->roster.pending.count;
    return is_sent || obstruct_no_memory(obstacle);
}

static bool choose_post(const struct coordinator *self, size_t *post, struct obstacle *obstacle) {
    return roster_choose(&self->roster, post) ||
           obstruct(obstacle, self->last_obstacle.kind, "%s", self->last_obstacle.reason.text);
}

static bool have_same_code(const struct subject *subject, size_t point, size_t other) {
    const struct space *space = &subject->tuning.record->space;
    for (unsigned param = 0; param < space->param_count; param++)
        if (subject->code_params >> param & 1 && space_value(space, point, param) != space_value(space, other, param))
            return false;
    return subject->code_params;
}

/* A rank that is compiling the point's code already gets it too, up to twice its room. */
static bool find_post_with_code(const struct coordinator *self, size_t point, size_t *post) {
    LIST_EACH (assignment, self->roster.assignments) {
        const struct post *holder = &self->roster.posts[assignment->post];
        *post = assignment->post;
        if (!holder->has_left && !holder->is_late && holder->load < 2 * holder->room &&
            have_same_code(self->subject, point, assignment->point))
            return true;
    }
    return false;
}

static bool order(struct crew *crew, size_t point, double best_us, struct obstacle *obstacle) {
    struct coordinator *self = (struct coordinator *)crew;
    size_t post;
    self->best_us = best_us;
    return roster_is_pending(&self->roster, point) ||
           ((find_post_with_code(self, point, &post) || choose_post(self, &post, obstacle)) &&
            assign(self, point, post, obstacle));
}

static void take_leave(struct coordinator *self, size_t post, const json_t *report) {
    self->last_obstacle = (struct obstacle){json_integer_value(json_object_get(report, "obstacle")),
                                            phrase_format("%s", json_string_value(json_object_get(report, "reason")))};
    struct phrase note = phrase_format("rank %d gave up %.100s: %s", self->team->group.items[post].rank,
                                       basename(self->subject->path), self->last_obstacle.reason.text);
    log_add_note(self->log, note.text);
    console_say(self->subject->tuning.settings->verbosity, note.text);
    roster_leave(&self->roster, post);
}

static size_t post_of(const struct coordinator *self, int rank) {
    size_t post = 0;
    while (self->team->group.items[post].rank != rank)
        post++;
    return post;
}

/* False for one that comes too late, or is no result. */
static bool take_report(struct coordinator *self, size_t post, const json_t *report) {
    if (json_integer_value(json_object_get(report, "job")) != self->job)
        return false;
    if (json_object_get(report, "obstacle")) {
        take_leave(self, post, report);
        return false;
    }
    if (!roster_answer(&self->roster, report_point(report), post, clock_now_s()))
        return false;
    self->trials[post] += report_is_of_trial(report);
    self->crew.pending = self->roster.pending.count;
    return true;
}

static json_t *collect(struct crew *crew, double timeout_s, struct obstacle *obstacle) {
    struct coordinator *self = (struct coordinator *)crew;
    size_t point, post;
    int sender;
    /* Only a caller that would wait has ordered all that it can. */
    while (timeout_s > 0 && roster_take_overdue(&self->roster, clock_now_s(), &point, &post))
        if (!assign(self, point, post, obstacle))
            return NULL;
    if (!choose_post(self, &post, obstacle))
        return NULL;
    json_t *report = mail_await(&self->team->network, MAILBOX_REPORTS, timeout_s, &sender);
    if (report && take_report(self, post_of(self, sender), report))
        return report;
    json_decref(report);
    return NULL;
}

static void dismiss(struct crew *crew) {
    struct coordinator *self = (struct coordinator *)crew;
    LIST_EACH (member, self->team->group)
        mail_send(&self->team->network, member->rank, MAILBOX_ORDERS, json_pack("{sI}", "job", self->job));
}

static json_t *ranks_to_json(const struct coordinator *self) {
    json_t *ranks = json_array();
    for (size_t post = 0; post < self->roster.post_count; post++)
        json_array_append_new(ranks, json_pack("{si sI}", "rank", self->team->group.items[post].rank, "trials",
                                               (json_int_t)self->trials[post]));
    return ranks;
}

json_t *coordinator_decide(const struct team *team, size_t job, const struct subject *subject, struct log *log) {
    static const struct crew_operations operations = {set_room, has_room, order, collect, dismiss};
    size_t count = team->group.count;
    struct tuning tuning = subject->tuning;
    struct coordinator self = {.crew = {&operations, 0},
                               .team = team,
                               .subject = subject,
                               .job = (json_int_t)job,
                               .log = log,
                               .roster = {.posts = calloc(count, sizeof(struct post)), .post_count = count},
                               .trials = calloc(count, sizeof(size_t)),
                               .best_us = INFINITY};
    tuning.crew = count > 1 && self.roster.posts && self.trials ? &self.crew : NULL;
    tuner_decide(&tuning);
    json_t *ranks = tuning.crew ? ranks_to_json(&self) : NULL;
    roster_destroy(&self.roster);
    free(self.trials);
    return ranks;
}
