#include "library/decide.h"

#include "cache/caps.h"
#include "capture/object.h"
#include "compile/winners.h"
#include "library/built_in.h"
#include "library/capturing.h"
#include "library/loaded.h"
#include "log/console.h"
#include "runners/gpu_runner.h"
#include "runners/moment.h"
#include "runners/reference.h"
#include "system/clock.h"
#include "system/trust.h"
#include "tuner/plan.h"
#include <math.h>

enum { MOST_DOUBLINGS = 20 };

size_t log_undecided(const struct visit *visit, const struct obstacle *obstacle) {
    struct record record = plan_record(&visit->meeting);
    size_t position = log_entry_count(&visit->process->log);
    record.reason = obstacle->reason;
    record.is_complete = obstacle->kind != OBSTACLE_BUSY;
    log_set_entry(&visit->process->log, position, &record);
    record_destroy(&record);
    return position;
}

/* Of the code that gtpp could not see. It takes reading whole files, so a site keeps it. */
static struct digest unseen_code_key(const struct gputune_call *call) {
    const struct gputune_site *site = call->site;
    struct object kernels = object_holding(call->marker), own = object_holding(site);
    struct digest parts[] = {reference_code_key(call),
                             site->calls_external_code ? object_device_code(&kernels) : (struct digest){0},
                             site->is_region && site->calls_external_code ? object_host_code(&own) : (struct digest){0},
                             site->is_region ? object_libraries(&own) : (struct digest){0}};
    struct digest key = {0};
    digest_add(&key, parts, sizeof parts);
    return key;
}

static struct shape_keys keys_of(const struct visit *visit) {
    struct digest *code = &visit->site->unseen_code;
    if (digest_equal(*code, (struct digest){0}))
        *code = unseen_code_key(visit->meeting.call);
    return (struct shape_keys){visit->shape->key, *code};
}

static void check_machine(const struct visit *visit, struct obstacle *obstacle) {
    if (visit->process->settings.mode == MODE_USE)
        obstruct(obstacle, OBSTACLE_MACHINE, "GPUTUNE_MODE is use, and the store has no decision for this launch");
    if (process_is_under_tool())
        obstruct(obstacle, OBSTACLE_MACHINE, "a profiler or sanitizer is attached; run once without it to tune");
    if (!*visit->process->settings.folder.text)
        obstruct(obstacle, OBSTACLE_MACHINE, "there is no folder for the store; set GPUTUNE_DIR");
    plan_suits_device(visit->meeting.device, !visit->meeting.call->site->is_region, obstacle);
}

static void check_moment(const struct visit *visit, double budget_left_s, struct obstacle *obstacle) {
    const struct gputune_call *call = visit->meeting.call;
    if (visit->is_paused)
        obstruct(obstacle, OBSTACLE_INPUT, "the program had paused tuning, or was reading counters (gputune.h)");
    if (call->has_pending_error)
        obstruct(obstacle, OBSTACLE_INPUT,
                 "the program has a CUDA error that it has not read yet, and trials would clear it");
    if (site_is_being_captured(call))
        obstruct(obstacle, OBSTACLE_INPUT,
                 "the launch is being captured into a graph; one launch of this shape outside a capture would tune it");
    struct phrase refusal =
        obstacle->kind || call->site->is_region
            ? (struct phrase){""}
            : device_refusal(visit->meeting.device, function_resources(call->kernel_function(call->written->kernel)),
                             call->written);
    if (*refusal.text)
        obstruct(obstacle, OBSTACLE_INPUT, "the launch as written cannot run: %.300s", refusal.text);
    if (budget_left_s <= 0)
        obstruct(obstacle, OBSTACLE_BUSY, "the site's budget for this run is spent (GPUTUNE_BUDGET)");
    if (!obstacle->kind && !original_is_recomputed(&visit->meeting))
        obstruct(obstacle, OBSTACLE_INPUT,
                 "the launch depends on a local whose inputs have changed since it was computed; compute it just "
                 "before the launch");
}

/* Ranks that gave way to another take its decision, or each in turn would spend a budget, or retune. */
static double note_decisions(const struct visit *visit, struct tuning *tuning) {
    struct shape_state *shape = visit->shape;
    double newest = store_newest_decision(tuning->store, tuning->keys.context);
    pthread_mutex_lock(&visit->process->state_mutex);
    if (!shape->has_asked_store)
        shape->first_decision = newest;
    shape->has_asked_store = true;
    tuning->was_decided_meanwhile = newest > shape->first_decision;
    pthread_mutex_unlock(&visit->process->state_mutex);
    return newest;
}

static void run_tuner(const struct visit *visit, struct tuning *tuning, struct obstacle *obstacle) {
    struct process *process = visit->process;
    double known_decision = store_is_writable(tuning->store) ? note_decisions(visit, tuning) : 0;
    tuning->runner = gpu_runner_create((struct gpu_setting){
        &visit->meeting, &process->connection, tuning->store, tuning->record, &process->settings, tuning->keys.context,
        tuning->deadline_s, visit->has_run, process->builder_program.text, known_decision});
    if (!tuning->runner) {
        obstruct_no_memory(obstacle);
        tuning->record->reason = obstacle->reason;
        return;
    }
    tuning->runner->obstacle = *obstacle;
    tuner_decide(tuning);
    *obstacle = tuning->runner->obstacle;
    tuning->runner->operations->destroy(tuning->runner);
}

/* Null if there is none to be had. It is written only if nothing stands in the way. */
static struct store *open_store(const struct visit *visit, struct obstacle *obstacle) {
    const char *folder = visit->process->settings.folder.text;
    if (!*folder)
        return NULL;
    if (!obstacle->kind)
        folder_make(folder); /* first, or another user could make it between the check and the opening */
    struct phrase trouble = trust_refusal(folder);
    struct store *store = *trouble.text ? NULL : store_open(folder, !obstacle->kind, &trouble);
    if (!store_is_writable(store) && !obstacle->kind)
        obstruct(obstacle, OBSTACLE_MACHINE, "%s",
                 *trouble.text ? trouble.text : "the store is read-only; set GPUTUNE_DIR");
    else
        process_note(visit->process, trouble.text);
    return store;
}

static void consult(const struct visit *visit, struct record *record, double budget_left_s, struct obstacle *obstacle) {
    struct tuning tuning =
        plan_tuning(&visit->meeting, keys_of(visit), &visit->process->settings, record, budget_left_s);
    struct caps caps = caps_of(&visit->process->settings);
    check_machine(visit, obstacle);
    tuning.store = open_store(visit, obstacle);
    check_moment(visit, budget_left_s, obstacle);
    run_tuner(visit, &tuning, obstacle);
    built_in_apply(visit, &tuning.keys, obstacle, record);
    store_keep_within(tuning.store, caps.references, caps.results);
    process_note(visit->process, store_take_trouble(tuning.store).text);
    store_close(tuning.store);
}

/* True if it has saved this launch. A capture is not tuning, and has no budget. */
static bool capture(const struct visit *visit, struct record *record, struct obstacle *obstacle) {
    if (visit->site->is_captured)
        obstruct(obstacle, OBSTACLE_MACHINE, "GPUTUNE_MODE is capture, and an earlier launch of this site was saved");
    check_moment(visit, INFINITY, obstacle);
    bool is_saved = capturing_save(visit, keys_of(visit), record, obstacle);
    visit->site->is_captured |= is_saved;
    record->reason = obstacle->reason;
    record->is_complete = obstacle->kind != OBSTACLE_BUSY;
    return is_saved;
}

/* Null for a winner that the program holds itself. If one cannot be loaded, the original runs. */
static struct loaded_code *load_winner(const struct visit *visit, struct record *record, struct obstacle *obstacle) {
    const struct settings *settings = &visit->process->settings;
    const struct meeting *meeting = &visit->meeting;
    struct obstacle failure = {0};
    if (record->winner == POINT_ORIGINAL || !meeting->call->recipe)
        return NULL;
    bool is_on_demand = variant_is_on_demand(meeting, record->winner);
    if (record_is_newly_decided(record) || (is_on_demand && settings->mode != MODE_USE))
        winners_note(settings->folder.text, meeting->call, &record->space, record->winner);
    struct loaded_code *code = is_on_demand ? loaded_code_of(meeting, settings, record->winner, &failure) : NULL;
    if (is_on_demand && !code) {
        record->reason = phrase_format("the winner cannot be loaded: %.300s", failure.reason.text);
        *obstacle = failure;
        record->decision = DECISION_ORIGINAL;
        record->winner = POINT_ORIGINAL;
        record->is_complete = false;
    }
    return code;
}

static void remember(const struct visit *visit, const struct record *record, const struct obstacle *obstacle,
                     bool has_budget) {
    struct shape_state *shape = visit->shape;
    bool may_pass = obstacle->kind == OBSTACLE_INPUT || obstacle->kind == OBSTACLE_BUSY;
    bool store_suffices = record->decision == DECISION_CACHED && record->is_complete &&
                          !(visit->is_paused && visit->process->settings.mode == MODE_RETUNE);
    shape->winner = record->winner;
    shape->signature = record_find(record, record->winner)->signature;
    shape->is_settled = !may_pass || !has_budget || store_suffices;
    shape->tuning_s = record->tuning_s;
    shape->has_met_pause = visit->is_paused;
    if (visit->is_paused)
        return;
    shape->launches_to_skip = (1UL << shape->attempts) - 1;
    shape->attempts += shape->attempts < MOST_DOUBLINGS;
}

/* One line for a site's first winner, and one for the first thing that the user could mend. */
static void tell(const struct visit *visit, const struct record *record, const struct obstacle *obstacle) {
    const struct settings *settings = &visit->process->settings;
    struct site_account *account = visit->site->account;
    bool is_tuned = record_is_newly_decided(record);
    bool is_hindered = record->decision == DECISION_ORIGINAL && settings->mode != MODE_USE &&
                       (*visit->has_run || (obstacle->kind != OBSTACLE_INPUT && obstacle->kind != OBSTACLE_BUSY));
    bool *has_told = is_tuned ? &account->has_told_winner : &account->has_told_obstacle;
    if ((is_tuned || is_hindered) && (!*has_told || settings->verbosity == VERBOSITY_TRIALS)) {
        console_summary(settings->verbosity, record);
        *has_told = true;
    }
}

void decide(const struct visit *visit) {
    struct process *process = visit->process;
    struct record record = plan_record(&visit->meeting);
    struct obstacle obstacle = {0};
    double began_s = clock_now_s(), budget_left_s = process->settings.budget_s - visit->site->account->spent_s;
    record.began_at_s = clock_date_s();
    /* Or another thread's capture would forbid these calls, and be ruined by them. */
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CUresult failure = driver.cuThreadExchangeStreamCaptureMode(&mode);
    if (failure)
        obstruct(&obstacle, OBSTACLE_BUSY, "the CUDA driver failed: %s", driver_error(failure));
    bool is_capturing = process->settings.mode == MODE_CAPTURE;
    bool is_saved = is_capturing && capture(visit, &record, &obstacle);
    if (!is_capturing)
        consult(visit, &record, budget_left_s, &obstacle);
    struct loaded_code *code = load_winner(visit, &record, &obstacle);
    if (!failure)
        (void)driver.cuThreadExchangeStreamCaptureMode(&mode);

    double took_s = clock_now_s() - began_s;
    pthread_mutex_lock(&process->state_mutex);
    visit->site->account->spent_s += took_s;
    record.tuning_s = visit->shape->tuning_s + took_s;
    visit->shape->code = code;
    remember(visit, &record, &obstacle, budget_left_s > 0 || is_capturing);
    if (is_saved)
        console_summary(process->settings.verbosity, &record);
    else if (!visit->site->is_captured)
        tell(visit, &record, &obstacle);
    log_set_entry(&process->log, visit->shape->log_position, &record);
    process_write_log_if_due(process);
    pthread_mutex_unlock(&process->state_mutex);
    record_destroy(&record);
}
