#include "cli/commands.h"

#include "cache/caps.h"
#include "cli/show.h"
#include "log/console.h"
#include "log/log.h"
#include "runners/replay.h"
#include "system/clock.h"
#include "system/trust.h"
#include "tuner/tuner.h"
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "usage: gputune tune --replay SPACE.csv [--original NAME=VALUE,...] [--seed N]\n"
                            "                    [--max-trials N] [--after OTHER.csv]...\n"
                            "\n"
                            "Runs the tuner on recorded measurements instead of a GPU. It leaves a log like\n"
                            "any run, and prints it as JSON.\n"
                            "\n"
                            "  --replay       a CSV file, gzip'd or not, named KERNEL_DEVICE_SIZE.csv, with a\n"
                            "                 column for each param, then time_ms, status and any\n"
                            "                 counter:NAME; gputune export --csv writes one\n"
                            "  --original     the row that stands for the program as written\n"
                            "                 (default: the one with that role, or the first with a time)\n"
                            "  --seed         for the search (default 0)\n"
                            "  --max-trials   try this many, the original among them (default: until the\n"
                            "                 search stops by itself)\n"
                            "  --after        first search this recording of the same kernel on another GPU,\n"
                            "                 and start from what that has shown; up to 16 may be given\n"
                            "\n"
                            "example: gputune tune --replay matmul_h100_2048.csv --max-trials 20\n";

enum { MOST_EARLIER = 16 };

struct request_to_tune {
    const char *path, *original;
    size_t seed, most_trials;
    const char *earlier[MOST_EARLIER];
    size_t earlier_count;
    bool is_earlier; /* so it only leaves a lesson */
    struct store *store;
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

static void leave_log(const struct settings *settings, const struct record *record, const char *note) {
    struct log log;
    struct phrase refusal = trust_refusal(settings->folder.text);
    log_begin(&log, *refusal.text ? "" : settings->folder.text);
    log_add_note(&log, "this is a replay of recorded measurements; nothing ran on a GPU");
    if (*note)
        log_add_note(&log, note);
    log_set_entry(&log, 0, record);
    if (!log_write(&log))
        console_say(settings->verbosity, *refusal.text ? refusal.text : "cannot write the log; set GPUTUNE_DIR");
    caps_enforce(settings);
    show_json(log.document);
    log_end(&log);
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

static int replay_recording(const struct recording *recording, const struct request_to_tune *request) {
    struct gputune_value original_values[GPUTUNE_MOST_PARAMS];
    struct space space = {recording->params, recording->param_count, original_values};
    const struct recorded_row *original = find_original(recording, &space, request->original);
    if (!original)
        return command_fail(1, "%s has no row with a time%s%s", request->path, *request->original ? " and " : "",
                            request->original);
    for (unsigned param = 0; param < space.param_count; param++)
        original_values[param] = original == &recording->baseline ? recording->baseline_values[param]
                                                                  : *space_value(&space, original->point, param);
    struct settings settings = settings_read();
    struct replay replay = replay_create(recording, original->point);
    struct record record = record_create(space);
    struct phrase name;
    double began_s = clock_now_s();
    record.spent.trials = 1; /* the search learns the original's time, so that counts as a trial */
    name_record(&record, request->path, &name);
    replay.device = *record.device ? record.device : request->path;
    if (!request->is_earlier)
        console_say(settings.verbosity, settings.complaint.text);
    tuner_decide(
        &(struct tuning){.record = &record,
                         .runner = &replay.runner,
                         .store = request->store,
                         .keys = {.context = {request->earlier_count, 0}, .family = {request->earlier_count, 0}},
                         .settings = &settings,
                         .deadline_s = INFINITY,
                         .most_trials = request->most_trials,
                         .reads_counters = settings.reads_counters,
                         .seed = request->seed});
    record.tuning_s = clock_now_s() - began_s;
    if (!request->is_earlier)
        leave_log(&settings, &record, complete_record(&replay, &record, settings.reads_counters).text);
    record_destroy(&record);
    return 0;
}

static int replay_file(const struct request_to_tune *request) {
    struct recording recording;
    int status = recording_read(&recording, request->path, stderr) ? replay_recording(&recording, request) : 1;
    recording_destroy(&recording);
    return status;
}

/* The store is in memory, since recorded results must not pass for a program's own. Each replay's place in the order
 * is its key there. */
static int replay_all(struct request_to_tune *request) {
    struct phrase trouble = {""};
    request->store = request->earlier_count ? store_open(NULL, true, &trouble) : NULL;
    int status = *trouble.text ? command_fail(1, "%s", trouble.text) : 0;
    for (size_t at = 0; !status && at < request->earlier_count; at++)
        status = replay_file(&(struct request_to_tune){.path = request->earlier[at],
                                                       .original = "",
                                                       .seed = request->seed,
                                                       .earlier_count = at,
                                                       .is_earlier = true,
                                                       .store = request->store});
    status = status ?: replay_file(request);
    store_close(request->store);
    return status;
}

static bool parse_count(const char *text, size_t least, size_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno && *number >= least;
}

/* Returns an exit status if the call is already answered, or else -1. */
static int read_option(int option, char **words, struct request_to_tune *request) {
    switch (option) {
    case 'h':
        return fputs(usage, stdout) < 0;
    case 'r':
    case 'o':
        *(option == 'r' ? &request->path : &request->original) = optarg;
        return -1;
    case 'a':
        if (request->earlier_count == MOST_EARLIER)
            return command_fail(EXIT_USAGE, "--after may be given %d times at most", MOST_EARLIER);
        request->earlier[request->earlier_count++] = optarg;
        return -1;
    case 's':
        return parse_count(optarg, 0, &request->seed)
                   ? -1
                   : command_fail(EXIT_USAGE, "--seed takes a whole number, not '%s'", optarg);
    case 'm':
        return parse_count(optarg, 1, &request->most_trials)
                   ? -1
                   : command_fail(EXIT_USAGE, "--max-trials takes a number from 1 up, not '%s'", optarg);
    default:
        return command_refuse_option(option, words);
    }
}

int command_tune(int count, char **words) {
    static const struct option options[] = {{"replay", required_argument, NULL, 'r'},
                                            {"original", required_argument, NULL, 'o'},
                                            {"seed", required_argument, NULL, 's'},
                                            {"max-trials", required_argument, NULL, 'm'},
                                            {"after", required_argument, NULL, 'a'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct request_to_tune request = {.original = ""};
    int status = -1;
    for (int option; status < 0 && (option = getopt_long(count, words, ":h", options, NULL)) != -1;)
        status = read_option(option, words, &request);
    if (status >= 0)
        return status;
    if (!request.path || optind < count)
        return command_fail(EXIT_USAGE, "expected --replay SPACE.csv, and options only; see gputune tune --help");
    return replay_all(&request);
}
