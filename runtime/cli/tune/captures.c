/* gputune tune CAPTURE... */
#include "cli/tune/request.h"

#include "cache/caps.h"
#include "cli/commands.h"
#include "cli/writable_store.h"
#include "compile/winners.h"
#include "log/console.h"
#include "runners/gpu_runner.h"
#include "system/clock.h"
#include "tuner/plan.h"
#include <math.h>
#include <stdlib.h>

struct captures {
    struct subjects subjects;
    const struct tune_request *request;
    struct device device;
    CUcontext context;
    struct path builder_program;
};

struct open_capture {
    struct subject subject;
    struct saved saved;
    struct meeting meeting;
    struct record record;
    struct connection connection;
    bool has_run;
};

/* The ranks of a node take its GPUs in turn. A launcher that shows each rank only its own has chosen already. */
static bool open_gpu(struct captures *captures, int rank_on_node, struct obstacle *obstacle) {
    struct phrase failure;
    CUdevice handle = 0;
    int count = 0;
    if (!driver_load(&failure))
        return obstruct(obstacle, OBSTACLE_MACHINE, "%s", failure.text);
    CUresult code = driver.cuInit(0) ?: driver.cuDeviceGetCount(&count);
    code = code ?: driver.cuDeviceGet(&handle, count ? rank_on_node % count : 0);
    code = code ?: device_read(handle, &captures->device);
    if (!code && !plan_suits_device(&captures->device, true, obstacle))
        return false;
    code = code ?: driver.cuDevicePrimaryCtxRetain(&captures->context, handle);
    return !code || obstruct(obstacle, OBSTACLE_MACHINE, "there is no GPU to use: %s", driver_error(code));
}

static void close_capture(struct subject *subject) {
    struct open_capture *self = (struct open_capture *)subject;
    if (subject->tuning.runner)
        subject->tuning.runner->operations->destroy(subject->tuning.runner);
    connection_close(&self->connection);
    record_destroy(&self->record);
    saved_close(&self->saved);
    free(self);
}

static bool plan(struct open_capture *self, const struct captures *captures, const struct settings *settings,
                 struct store *store) {
    const struct saved *saved = &self->saved;
    const struct gputune_call *call = &saved->call;
    struct tuning *tuning = &self->subject.tuning;
    self->meeting = (struct meeting){call, &captures->device,
                                     (struct space){call->site->params, call->site->param_count, call->original_values},
                                     saved->is_of_class, saved};
    self->record = plan_record(&self->meeting);
    self->connection.program = path_installed("libexec/gputune-worker");
    self->subject.seal = saved->archive.seal.low;
    self->subject.code_params = call->recipe ? call->recipe->code_params : 0;
    /* No program is waiting, so there is no budget unless the user sets one. */
    double budget_s = settings_have("GPUTUNE_BUDGET") ? settings->budget_s : INFINITY;
    *tuning = plan_tuning(&self->meeting, saved->keys, settings, &self->record, budget_s);
    tuning->store = store;
    tuning->must_search = true;
    tuning->seed += captures->request->seed;
    tuning->most_trials = captures->request->most_trials;
    tuning->runner = gpu_runner_create((struct gpu_setting){&self->meeting, &self->connection, store, &self->record,
                                                            settings, tuning->keys.context, tuning->deadline_s,
                                                            &self->has_run, captures->builder_program.text, 0});
    return tuning->runner;
}

static struct subject *open_capture(const struct subjects *subjects, size_t job, const struct settings *settings,
                                    struct store *store, struct obstacle *obstacle) {
    const struct captures *captures = (const struct captures *)subjects;
    if (job >= captures->request->capture_count) {
        obstruct(obstacle, OBSTACLE_MACHINE, "it was given fewer captures than the coordinator");
        return NULL;
    }
    struct open_capture *self = aligned_alloc(_Alignof(struct open_capture), sizeof *self);
    if (!self) {
        obstruct_no_memory(obstacle);
        return NULL;
    }
    *self = (struct open_capture){.subject.path = captures->request->captures[job]};
    (void)driver.cuCtxSetCurrent(captures->context); /* loading fails if this has */
    if (saved_open(&self->saved, self->subject.path, obstacle) && saved_load(&self->saved, obstacle) &&
        (plan(self, captures, settings, store) || obstruct_no_memory(obstacle)))
        return &self->subject;
    close_capture(&self->subject);
    return NULL;
}

static int tell_outcome(const struct open_capture *self, const char *path) {
    const struct record *record = &self->record;
    const struct tuning *tuning = &self->subject.tuning;
    struct phrase trouble = store_take_trouble(tuning->store);
    if (record->decision == DECISION_ORIGINAL)
        return command_fail(1, "%s: not tuned: %s", path, record->reason.text);
    console_summary(tuning->settings->verbosity, record);
    if (tuning->runner->obstacle.kind)
        return command_fail(1, "%s: the search could not go on: %s", path, tuning->runner->obstacle.reason.text);
    return *trouble.text ? command_fail(1, "%s: %s", path, trouble.text) : 0;
}

static int tune_capture(const struct captures *captures, size_t job, const struct settings *settings,
                        const struct team *team, struct store *store, struct log *log) {
    const char *path = captures->request->captures[job];
    struct obstacle obstacle = {0};
    double began_s = clock_now_s(), began_at_s = clock_date_s();
    struct open_capture *self =
        (struct open_capture *)open_capture(&captures->subjects, job, settings, store, &obstacle);
    if (!self)
        return command_fail(1, "%s: %s", path, obstacle.reason.text);
    struct record *record = &self->record;
    json_t *ranks = coordinator_decide(team, job, &self->subject, log);
    record->began_at_s = began_at_s;
    record->tuning_s = clock_now_s() - began_s;
    if (record->winner != POINT_ORIGINAL && self->saved.call.recipe)
        winners_note(settings->folder.text, &self->saved.call, &record->space, record->winner);
    tune_write_log(log, settings, record, ranks);
    int status = tell_outcome(self, path);
    close_capture(&self->subject);
    return status;
}

/* One that fails does not keep the others from being tuned. */
static int tune_all(const struct captures *captures, const struct settings *settings, const struct team *team) {
    struct store *store = writable_store_open(settings->folder.text);
    struct caps caps = caps_of(settings);
    struct log log;
    int status = 0;
    if (!store)
        return 1;
    tune_begin_log(&log, settings, "these launches were tuned from captures");
    for (size_t job = 0; job < captures->request->capture_count; job++)
        status |= tune_capture(captures, job, settings, team, store, &log);
    log_end(&log);
    store_keep_within(store, caps.references, caps.results);
    store_close(store);
    return status;
}

/* As when a pattern is expanded on each node. */
static int tell_surplus(const struct tune_request *request, const struct team *team) {
    size_t shared = team->group.count ? team->group.items->subject_count : request->capture_count;
    if (shared >= request->capture_count)
        return 0;
    return command_fail(1, "rank %d has more captures than its coordinator; those from %s on are not tuned",
                        team->network.rank, request->captures[shared]);
}

int tune_captures(const struct tune_request *request, const struct settings *settings, struct team *team) {
    struct captures captures = {.subjects = {open_capture, close_capture, request->capture_count},
                                .request = request,
                                .builder_program = path_installed("libexec/gputune-builder")};
    struct obstacle lack = {0}, obstacle = {0};
    bool has_gpu = open_gpu(&captures, team->network.rank_on_node, &lack);
    if (!team_form(team, has_gpu ? device_kind(&captures.device) : (struct digest){0}, settings, &captures.subjects,
                   &obstacle))
        return command_fail(1, "%s", obstacle.reason.text);
    if (!team->has_workers)
        return team_leave(team, team->network.rank ? 1 : command_fail(1, "%s", lack.reason.text));
    if (!has_gpu)
        console_say(settings->verbosity,
                    phrase_format("rank %d takes no part: %s", team->network.rank, lack.reason.text).text);
    return team_leave(team, team_is_led_here(team) ? tune_all(&captures, settings, team) : tell_surplus(request, team));
}
