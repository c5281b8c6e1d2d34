/* gputune tune --replay */
#include "cli/tune/request.h"

#include "cli/commands.h"
#include "cli/show.h"
#include "cli/writable_store.h"
#include "runners/replay.h"
#include "system/clock.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct replayed_file {
    struct subjects subjects;
    const struct tune_request *request;
    const char *path;
    struct recording recording;
    struct gputune_value original_values[GPUTUNE_MOST_PARAMS];
    struct space space;
    size_t original;
    struct digest contents;
};

struct open_replay {
    struct subject subject;
    struct replay replay;
    struct record record;
    struct phrase name;
};

static bool row_has(const struct space *space, size_t point, const char *wanted) {
    struct phrase label = phrase_format(" %s ", space_label(space, point).text), rest = phrase_format("%s", wanted);
    char *cursor = rest.text;
    for (const char *pair; (pair = strsep(&cursor, ", "));)
        if (*pair && !strstr(label.text, phrase_format(" %s ", pair).text))
            return false;
    return true;
}

static const struct recorded_row *find_original(const struct recording *recording, const struct space *space,
                                                const char *wanted) {
    const struct recorded_row *marked =
        recording->original.line && !*wanted ? recording_row(recording, recording->original.point) : NULL;
    if (marked && marked->status == STATUS_OK)
        return marked;
    LIST_EACH (row, recording->rows)
        if (row->status == STATUS_OK && row_has(space, row->point, wanted))
            return row;
    return NULL;
}

/* `name` is cut into the parts that the record points at. */
static void name_record(struct record *record, const char *path, struct phrase *name) {
    const char *slash = strrchr(path, '/');
    *name = phrase_format("%s", slash ? slash + 1 : path);
    char *rest = name->text, *suffix = strstr(rest, ".csv");
    if (suffix)
        *suffix = 0;
    record->file = path;
    record->name = strsep(&rest, "_");
    record->device = strsep(&rest, "_") ?: "";
    record->shape = phrase_format("%s", rest ?: "");
}

/* Returns a note for the log, or an empty one. */
static struct phrase complete_record(const struct replay *replay, struct record *record, bool reads_counters) {
    size_t by_times = record->winner;
    replay_add_refusals(replay, record);
    if (reads_counters)
        replay_add_counters(replay, record);
    if (!replay_restore_winner(replay, record))
        return (struct phrase){""};
    return phrase_format("the winner is the row with that role; by the times alone it would be %s",
                         by_times == POINT_ORIGINAL ? "the original" : space_label(&record->space, by_times).text);
}

static struct subject *open_replay(const struct subjects *subjects, size_t job, const struct settings *settings,
                                   struct store *store, struct obstacle *obstacle) {
    const struct replayed_file *file = (const struct replayed_file *)subjects;
    struct open_replay *self = malloc(sizeof *self);
    (void)job;
    if (!self) {
        obstruct_no_memory(obstacle);
        return NULL;
    }
    *self = (struct open_replay){.replay = replay_create(&file->recording, file->original),
                                 .record = record_create(file->space)};
    self->record.spent.trials = 1; /* the search learns the original's time, so that counts as a trial */
    name_record(&self->record, file->path, &self->name);
    self->replay.device = *self->record.device ? self->record.device : file->path;
    self->replay.trial_s = 1e-3 * (double)file->request->trial_ms;
    self->subject.path = file->path;
    self->subject.tuning = (struct tuning){.record = &self->record,
                                           .runner = &self->replay.runner,
                                           .store = store,
                                           .keys = {.context = file->contents, .family = file->contents},
                                           .settings = settings,
                                           .deadline_s = INFINITY,
                                           .most_trials = file->request->most_trials,
                                           .reads_counters = settings->reads_counters,
                                           .seed = file->request->seed};
    return &self->subject;
}

static void close_replay(struct subject *subject) {
    record_destroy(subject->tuning.record);
    free(subject);
}

/* It is the replay's key in the store, and keeps apart the ranks that have other recordings. One recording may come
 * twice in a call, so its place in the order counts too. */
static struct digest digest_of_file(const struct replayed_file *file, size_t place) {
    struct digest digest = space_digest(&file->space);
    digest_add_number(&digest, place);
    digest_add_number(&digest, file->original);
    digest_add(&digest, &file->recording.baseline.time_us, sizeof(double));
    LIST_EACH (row, file->recording.rows)
        digest_add(&digest, (double[]){(double)row->point, row->status, row->time_us}, 3 * sizeof(double));
    return digest;
}

/* Destroy its recording even after a failure. */
static bool read_file(struct replayed_file *file, const struct tune_request *request, size_t place) {
    const struct recording *recording = &file->recording;
    *file = (struct replayed_file){{open_replay, close_replay, 1}, request, .path = request->recording};
    if (!recording_read(&file->recording, file->path, stderr))
        return false;
    file->space = (struct space){recording->params, recording->param_count, file->original_values};
    const char *wanted = request->original ? request->original : "";
    const struct recorded_row *original = find_original(recording, &file->space, wanted);
    if (!original)
        return command_fail(0, "%s has no row with a time%s%s", file->path, *wanted ? " and " : "", wanted);
    for (unsigned param = 0; param < recording->param_count; param++)
        file->original_values[param] = original == &recording->baseline
                                           ? recording->baseline_values[param]
                                           : *space_value(&file->space, original->point, param);
    file->original = original->point;
    file->contents = digest_of_file(file, place);
    return true;
}

/* It only leaves a lesson in the store. */
static bool replay_earlier(const struct tune_request *request, size_t place, const struct settings *settings,
                           struct store *store) {
    struct tune_request own = {.recording = request->earlier[place], .seed = request->seed};
    struct replayed_file file;
    struct subject *subject =
        read_file(&file, &own, place) ? open_replay(&file.subjects, 0, settings, store, &(struct obstacle){0}) : NULL;
    if (subject) {
        tuner_decide(&subject->tuning);
        close_replay(subject);
    }
    recording_destroy(&file.recording);
    return subject;
}

static int replay_last(const struct replayed_file *file, const struct settings *settings, const struct team *team,
                       struct store *store) {
    struct obstacle obstacle = {0};
    struct log log;
    struct open_replay *self = (struct open_replay *)open_replay(&file->subjects, 0, settings, store, &obstacle);
    if (!self)
        return command_fail(1, "%s", obstacle.reason.text);
    tune_begin_log(&log, settings, "this is a replay of recorded measurements; nothing ran on a GPU");
    double began_s = clock_now_s();
    json_t *ranks = coordinator_decide(team, 0, &self->subject, &log);
    self->record.tuning_s = clock_now_s() - began_s;
    struct phrase note = complete_record(&self->replay, &self->record, settings->reads_counters);
    if (*note.text)
        log_add_note(&log, note.text);
    tune_write_log(&log, settings, &self->record, ranks);
    show_json(log.document);
    log_end(&log);
    close_replay(&self->subject);
    return 0;
}

/* Recorded results must not pass for a program's own, so they stay out of the cache's store. */
static int replay_all(const struct replayed_file *file, const struct settings *settings, const struct team *team) {
    const struct tune_request *request = file->request;
    struct phrase trouble = {""};
    struct store *store = request->store_folder    ? writable_store_open(request->store_folder)
                          : request->earlier_count ? store_open(NULL, true, &trouble)
                                                   : NULL;
    int status = *trouble.text ? command_fail(1, "%s", trouble.text) : request->store_folder && !store;
    for (size_t place = 0; !status && place < request->earlier_count; place++)
        status = !replay_earlier(request, place, settings, store);
    status = status ?: replay_last(file, settings, team, store);
    store_close(store);
    return status;
}

int tune_recording(const struct tune_request *request, const struct settings *settings, struct team *team) {
    struct replayed_file file;
    struct obstacle obstacle = {0};
    int status = 1;
    if (read_file(&file, request, request->earlier_count))
        status = team_form(team, file.contents, settings, &file.subjects, &obstacle)
                     ? team_leave(team, team_is_led_here(team) ? replay_all(&file, settings, team) : 0)
                     : command_fail(1, "%s", obstacle.reason.text);
    recording_destroy(&file.recording);
    return status;
}
