#include "library/decide.h"

#include "cache/caps.h"
#include "capture/object.h"
#include "compile/winners.h"
#include "library/built_in.h"
#include "library/loaded.h"
#include "log/console.h"
#include "runners/gpu_runner.h"
#include "runners/moment.h"
#include "runners/reference.h"
#include "system/clock.h"
#include "system/trust.h"
#include "tuner/tuner.h"

enum { MOST_DOUBLINGS = 20 };

static struct record record_of(const struct visit *visit) {
    const struct gputune_call *call = visit->meeting.call;
    struct record record = record_create(visit->meeting.space);
    record.name = call->site->name;
    record.file = call->site->file;
    record.line = call->site->line;
    record.excerpt = call->excerpt;
    record.capacity = visit->meeting.device ? visit->meeting.device->capacity : (struct capacity){0};
    record.device = visit->meeting.device ? visit->meeting.device->name : "";
    record.shape = phrase_format("%s%s", visit->shape && visit->shape->is_class ? "any like " : "",
                                 shape_describe(call->written).text);
    record.kind = shape_instance(call->written);
    for (const struct gputune_value *key = call->keys; key < call->keys + call->key_count; key++) {
        phrase_add(&record.shape, ", key %s=%lld", key->identifier, key->number);
        phrase_add(&record.kind, "%skey %s=%lld", *record.kind.text ? ", " : "", key->identifier, key->number);
    }
    return record;
}

size_t log_undecided(const struct visit *visit, const struct obstacle *obstacle) {
    struct record record = record_of(visit);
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

/* Goes on from `key`. */
static struct digest code_key(const struct visit *visit, struct digest key) {
    const struct meeting *meeting = &visit->meeting;
    const struct gputune_site *site = meeting->call->site;
    struct digest *code = &visit->site->unseen_code;
    if (digest_equal(*code, (struct digest){0}))
        *code = unseen_code_key(meeting->call);
    double numbers[] = {site->toolkit_version, site->is_exact, site->absolute_tolerance, site->relative_tolerance};
    digest_add_text(&key, site->code_key);
    digest_add_text(&key, meeting->call->written->instance);
    digest_add(&key, code, sizeof *code);
    digest_add(&key, numbers, sizeof numbers);
    return key;
}

static struct store_keys keys_of(const struct visit *visit, const char *metric) {
    struct store_keys keys = {.family = code_key(visit, device_kind(visit->meeting.device)),
                              .kin = code_key(visit, (struct digest){0}),
                              .space = space_digest(&visit->meeting.space)};
    for (unsigned key = 0; key < visit->meeting.call->key_count; key++)
        digest_add_number(&keys.kin, visit->meeting.call->keys[key].number);
    keys.context = keys.family;
    digest_add(&keys.context, &visit->shape->key, sizeof visit->shape->key);
    digest_add_text(&keys.space, visit->meeting.call->site->requirements_key);
    if (metric)
        digest_add_text(&keys.space, metric);
    return keys;
}

static void check_machine(const struct visit *visit, struct obstacle *obstacle) {
    const struct device *device = visit->meeting.device;
    if (visit->process->settings.mode == MODE_USE)
        obstruct(obstacle, OBSTACLE_MACHINE, "GPUTUNE_MODE is use, and the store has no decision for this launch");
    if (process_is_under_tool())
        obstruct(obstacle, OBSTACLE_MACHINE, "a profiler or sanitizer is attached; run once without it to tune");
    if (!*visit->process->settings.folder.text)
        obstruct(obstacle, OBSTACLE_MACHINE, "there is no folder for the store; set GPUTUNE_DIR");
    if (device->uses_mps)
        obstruct(obstacle, OBSTACLE_MACHINE,
                 "under MPS a variant's fault would reach other programs; run once without MPS to tune");
    if (device->compute_mode != CU_COMPUTEMODE_DEFAULT && !visit->meeting.call->site->is_region)
        obstruct(obstacle, OBSTACLE_MACHINE,
                 "the GPU admits one process, and trials need a second; run once on a GPU in the default compute mode "
                 "to tune");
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

static void run_tuner(const struct visit *visit, struct tuning *tuning, struct obstacle *obstacle) {
    struct process *process = visit->process;
    tuning->runner = gpu_runner_create(
        (struct gpu_setting){&visit->meeting, &process->connection, tuning->store, tuning->record, &process->settings,
                             tuning->keys.context, tuning->deadline_s, visit->has_run, process->builder_program.text});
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

static const char *why_no_counters(const struct visit *visit) {
    if (!visit->process->settings.reads_counters)
        return "GPUTUNE_COUNTERS is off";
    if (visit->meeting.call->site->is_region)
        return "they are read for launches, and this is a region";
    return visit->shape->is_class ? "they are read only for a site's first 16 shapes" : NULL;
}

static struct tuning plan_tuning(const struct visit *visit, struct record *record, double budget_left_s) {
    const struct settings *settings = &visit->process->settings;
    const struct gputune_call *call = visit->meeting.call;
    const char *hindrance = why_no_counters(visit);
    struct tuning tuning = {.record = record,
                            .settings = settings,
                            .deadline_s = clock_now_s() + budget_left_s,
                            .reads_counters = !hindrance,
                            .metric = settings->reads_counters && !call->site->is_region ? call->metric : NULL};
    /* Its names choose among methods, and the trials of one foretell nothing of another. */
    tuning.tries_all = call->site->is_region && space_has_names(&record->space);
    tuning.keys = keys_of(visit, tuning.metric);
    tuning.seed = tuning.keys.context.low + settings->seed;
    if (call->recipe)
        tuning.favourite_count = winners_list(call->recipe, &record->space, tuning.favourites, MOST_FAVOURITES);
    record->counters_note = phrase_format("%s", hindrance ?: "");
    if (call->metric && !tuning.metric)
        phrase_add(&record->counters_note, ", so time was minimized and not %s", call->metric);
    return tuning;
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
    struct tuning tuning = plan_tuning(visit, record, budget_left_s);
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
    struct record record = record_of(visit);
    struct obstacle obstacle = {0};
    double began_s = clock_now_s(), budget_left_s = process->settings.budget_s - visit->site->account->spent_s;
    record.began_at_s = clock_date_s();
    /* Or another thread's capture would forbid these calls, and be ruined by them. */
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CUresult failure = driver.cuThreadExchangeStreamCaptureMode(&mode);
    if (failure)
        obstruct(&obstacle, OBSTACLE_BUSY, "the CUDA driver failed: %s", driver_error(failure));
    consult(visit, &record, budget_left_s, &obstacle);
    struct loaded_code *code = load_winner(visit, &record, &obstacle);
    if (!failure)
        (void)driver.cuThreadExchangeStreamCaptureMode(&mode);

    double took_s = clock_now_s() - began_s;
    pthread_mutex_lock(&process->state_mutex);
    visit->site->account->spent_s += took_s;
    record.tuning_s = visit->shape->tuning_s + took_s;
    visit->shape->code = code;
    remember(visit, &record, &obstacle, budget_left_s > 0);
    tell(visit, &record, &obstacle);
    log_set_entry(&process->log, visit->shape->log_position, &record);
    process_write_log_if_due(process);
    pthread_mutex_unlock(&process->state_mutex);
    record_destroy(&record);
}
