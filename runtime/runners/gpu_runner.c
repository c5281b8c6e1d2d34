#include "runners/gpu_runner.h"

#include "runners/journal.h"
#include "runners/supply.h"
#include "runners/truth.h"
#include "runners/turn.h"
#include "system/clock.h"
#include <math.h>
#include <stdlib.h>

/* Nothing yet says how long the original should take. */
static const double first_timeout_s = 60, shortest_wait_s = 1;
static const double counter_setup_grace_s = 5;

struct gpu_runner {
    struct runner runner;
    struct gpu_setting setting;
    struct turn turn;
    struct replica replica;
    struct judge judge;
    struct reference reference;
    struct journal journal;
    struct supply supply;
    bool has_begun;
    size_t counted_compiles;
    struct gputune_launch launch;
};

static struct candidate examine(struct runner *runner, size_t point) {
    struct gpu_runner *self = (struct gpu_runner *)runner;
    struct candidate candidate = variant_examine(self->setting.meeting, point, &self->launch);
    if (candidate.status == STATUS_OK)
        supply_examine(&self->supply, point, &candidate);
    return candidate;
}

static bool allows(struct runner *runner, size_t point) {
    struct gpu_runner *self = (struct gpu_runner *)runner;
    return variant_is_allowed(self->setting.meeting, point, &self->launch);
}

static void inspect(struct runner *runner, size_t point, struct candidate *candidate) {
    struct gpu_runner *self = (struct gpu_runner *)runner;
    if (!self->setting.meeting->call->site->is_region && allows(runner, point))
        supply_inspect(&self->supply, point, &self->launch, candidate);
}

static struct traits read_traits(struct runner *runner, size_t point) {
    struct gpu_runner *self = (struct gpu_runner *)runner;
    const struct gputune_call *call = self->setting.meeting->call;
    if (call->site->is_region || (point != POINT_ORIGINAL && !allows(runner, point)))
        return (struct traits){0};
    return supply_traits(&self->supply, point, point == POINT_ORIGINAL ? call->written : &self->launch);
}

static void situate(struct runner *runner, struct situation *situation) {
    const struct meeting *meeting = ((struct gpu_runner *)runner)->setting.meeting;
    *situation = meeting->saved ? meeting->saved->situation : (struct situation){0};
    situation->hardware = device_hardware(meeting->device);
    if (!meeting->saved)
        shape_add_sizes(meeting->call->written, address_locate, situation);
}

/* Of the ranks that meet a shape on GPUs of one kind, one tunes it. The others find its decision later. */
static bool claim_shape(struct gpu_runner *self) {
    const struct gpu_setting *setting = &self->setting;
    return turn_claim_shape(&self->turn, setting->settings, setting->context, &self->runner.obstacle) &&
           (store_newest_decision(setting->store, setting->context) <= setting->known_decision ||
            obstruct(&self->runner.obstacle, OBSTACLE_BUSY, "another process has just tuned this launch"));
}

static bool take_turn(struct gpu_runner *self) {
    const struct meeting *meeting = self->setting.meeting;
    if (self->turn.is_held)
        return true;
    if (!(meeting->saved ? turn_await : turn_take)(&self->turn, self->setting.settings, meeting->device,
                                                   &self->runner.obstacle))
        return false;
    self->has_begun = true;
    return meeting->saved || claim_shape(self);
}

static void rest(struct runner *runner) {
    struct gpu_runner *self = (struct gpu_runner *)runner;
    if (self->turn.is_held)
        turn_give_back(&self->turn);
}

/* In a program it takes the turn, so that of many ranks only the one that will tune starts compilers. */
static bool order(struct runner *runner, size_t point) {
    struct gpu_runner *self = (struct gpu_runner *)runner;
    return (self->setting.meeting->saved || take_turn(self)) && supply_order(&self->supply, point);
}

static bool await_code(struct runner *runner, double timeout_s) {
    struct gpu_runner *self = (struct gpu_runner *)runner;
    bool goes_on = compiler_work(self->supply.compiler, timeout_s);
    self->setting.record->spent.compiles += compiler_count(self->supply.compiler) - self->counted_compiles;
    self->counted_compiles = compiler_count(self->supply.compiler);
    return goes_on;
}

static bool is_compiling(struct runner *runner, size_t point) {
    return compiler_is_at(((struct gpu_runner *)runner)->supply.compiler, point);
}

/* A region's trial that is not on record could end every run. */
static bool announce(struct gpu_runner *self, size_t point, bool *may_run) {
    *may_run = true;
    return !self->setting.meeting->call->site->is_region ||
           journal_open(&self->journal, self->setting.meeting, point, may_run) ||
           obstruct(&self->runner.obstacle, OBSTACLE_BUSY, "%s", store_take_trouble(self->setting.store).text);
}

static bool take_input(struct gpu_runner *self) {
    return self->replica.operations->take(&self->replica, self->setting.meeting->device,
                                          fmax(self->setting.deadline_s, clock_now_s() + shortest_wait_s));
}

static bool start(struct runner *runner) {
    struct gpu_runner *self = (struct gpu_runner *)runner;
    bool may_run;
    if (!take_turn(self) || !take_input(self) || !announce(self, POINT_ORIGINAL, &may_run))
        return false;
    if (!may_run)
        return obstruct(&runner->obstacle, OBSTACLE_PROGRAM,
                        "repeating the region as it is written has ended the program");
    return truth_establish(&self->judge, &self->reference);
}

/* Null if the point's host code now refuses it. */
static const struct gputune_launch *launch_of(struct gpu_runner *self, struct result *result) {
    if (result->point == POINT_ORIGINAL)
        return self->setting.meeting->call->written;
    struct candidate candidate = variant_examine(self->setting.meeting, result->point, &self->launch);
    bool needs_code = candidate.status == STATUS_OK && candidate.is_on_demand;
    self->replica.code = needs_code ? supply_open(&self->supply, result->point, &candidate) : NULL;
    if (candidate.lacks_code)
        candidate = (struct candidate){.status = STATUS_SKIPPED, .detail = {"its code has left the cache"}};
    self->replica.variant.combination = variant_combination(self->setting.meeting, result->point);
    variant_numbers(&self->setting.meeting->space, result->point, self->replica.variant.numbers);
    if (candidate.status == STATUS_OK)
        return &self->launch;
    result_set(result, candidate.status, candidate.detail.text);
    return NULL;
}

static bool validate(struct runner *runner, struct result *result) {
    struct gpu_runner *self = (struct gpu_runner *)runner;
    const struct gputune_launch *launch = launch_of(self, result);
    struct verdict verdict = {STATUS_CRASHED, {"the program ended during its trial, in an earlier run"}};
    if (!launch)
        return true;
    bool may_run;
    if (!take_turn(self) || !announce(self, result->point, &may_run) ||
        (may_run && !judge_launch(&self->judge, launch, &verdict)))
        return false;
    result_set(result, verdict.status, verdict.detail.text);
    return true;
}

static bool take_time(struct runner *runner, struct result *result, double *time_us) {
    struct gpu_runner *self = (struct gpu_runner *)runner;
    const struct gputune_launch *launch = launch_of(self, result);
    struct reply reply;
    if (!launch)
        return true;
    if (!replica_ask(&self->replica, (struct request){REQUEST_TIME, 0}, launch, &reply))
        return false;
    struct verdict verdict = verdict_of_reply(&reply);
    if (verdict.status != STATUS_OK && result->point == POINT_ORIGINAL)
        return obstruct(&runner->obstacle, OBSTACLE_MACHINE, "the original failed while it was timed: %s",
                        verdict.detail.text);
    if (verdict.status != STATUS_OK)
        result_set(result, verdict.status, verdict.detail.text);
    *time_us = reply.time_us;
    return true;
}

static json_t *count(struct runner *runner, size_t point, const char *const *names, struct phrase *note) {
    struct gpu_runner *self = (struct gpu_runner *)runner;
    struct result scratch = {.point = point};
    const struct gputune_launch *launch = launch_of(self, &scratch);
    struct reply reply = {.outcome = OUTCOME_FAILED, .message = {"the variant could not be launched again"}};
    json_decref(scratch.detail);
    capture_manifest(&self->replica.capture)->metrics = metric_set_of(names);
    /* The decision stands without counters, so their failure is no obstacle. */
    if (launch && !replica_ask(&self->replica, (struct request){REQUEST_COUNT, 0}, launch, &reply))
        reply = (struct reply){.outcome = OUTCOME_FAILED, .message = runner->obstacle.reason};
    runner->obstacle.kind = OBSTACLE_NONE;
    if (!launch || reply.outcome != OUTCOME_DONE) {
        *note = reply.message;
        return NULL;
    }
    json_t *counters = json_object();
    for (size_t metric = 0; names[metric]; metric++)
        if (isfinite(reply.counters[metric]))
            json_object_set_new(counters, names[metric], json_real(reply.counters[metric]));
    metrics_add_static(counters, reply.resources, volume_of(launch->grid), volume_of(launch->block),
                       launch->shared_bytes);
    return counters;
}

static void stop_counting(struct runner *runner) {
    struct gpu_runner *self = (struct gpu_runner *)runner;
    struct reply reply;
    if (self->replica.is_loaded)
        replica_ask(&self->replica, (struct request){REQUEST_STOP_COUNTING, 0}, NULL, &reply);
    runner->obstacle.kind = OBSTACLE_NONE;
}

static bool prepare_counting(struct runner *runner, const char *const *names) {
    struct gpu_runner *self = (struct gpu_runner *)runner;
    struct reply reply;
    capture_manifest(&self->replica.capture)->metrics = metric_set_of(names);
    bool is_answered = replica_ask(&self->replica, (struct request){REQUEST_PREPARE_COUNTERS, 0}, NULL, &reply);
    runner->obstacle.kind = OBSTACLE_NONE;
    bool is_ready = is_answered && reply.outcome == OUTCOME_DONE;
    self->replica.grace_s = is_ready ? 0 : counter_setup_grace_s;
    return is_ready;
}

static void destroy(struct runner *runner) {
    struct gpu_runner *self = (struct gpu_runner *)runner;
    supply_destroy(&self->supply);
    if (self->has_begun) {
        reference_close(&self->reference);
        judge_destroy(&self->judge);
        replica_destroy(&self->replica);
        journal_close(&self->journal);
        *self->setting.has_run = self->replica.has_run;
    }
    rest(runner);
    free(self);
}

static bool call_reference(struct gpu_runner *self) {
    const struct gputune_call *call = self->setting.meeting->call;
    if (!call->site->reference_key)
        return true;
    self->setting.record->spent.reference_runs++;
    return reference_open(&self->reference, call, &self->replica.capture, &self->runner.obstacle) &&
           reference_call(&self->reference, NULL, &self->runner.obstacle);
}

/* Nothing is timed, so it needs no turn. */
bool gpu_runner_save(struct runner *runner, const struct saving *saving, bool *is_tested) {
    struct gpu_runner *self = (struct gpu_runner *)runner;
    self->has_begun = true;
    self->replica.capture.most_saved_bytes = saving->most_bytes;
    if (!take_input(self))
        return false;
    *is_tested = *is_tested && capture_fits_gpu(&self->replica.capture, false, &(struct obstacle){0});
    return (*is_tested ? truth_establish(&self->judge, &self->reference) : call_reference(self)) &&
           saving_write(saving, &self->replica.capture, &self->reference, &runner->obstacle);
}

struct runner *gpu_runner_create(struct gpu_setting setting) {
    static const struct runner_operations operations = {
        examine,  allows,    inspect, read_traits,   situate,          order, await_code, is_compiling, start,
        validate, take_time, count,   stop_counting, prepare_counting, rest,  destroy};
    const struct gputune_site *site = setting.meeting->call->site;
    struct gpu_runner *self = aligned_alloc(_Alignof(struct gpu_runner), sizeof *self);
    if (!self)
        return NULL;
    *self = (struct gpu_runner){
        .runner = {.operations = &operations},
        .setting = setting,
        .journal = {.store = setting.store, .context = setting.context, .verbosity = setting.settings->verbosity},
        .supply = {.meeting = setting.meeting,
                   .settings = setting.settings,
                   .builder_program = setting.builder_program,
                   .obstacle = &self->runner.obstacle},
        .replica = {.operations = site->is_region ? &replica_in_place : &replica_in_worker,
                    .connection = setting.connection,
                    .call = setting.meeting->call,
                    .saved = setting.meeting->saved,
                    .obstacle = &self->runner.obstacle,
                    .timeout_s = first_timeout_s},
        .judge = {&self->replica,
                  setting.store,
                  setting.record,
                  {site->is_exact, site->absolute_tolerance, site->relative_tolerance},
                  NULL},
    };
    return &self->runner;
}
