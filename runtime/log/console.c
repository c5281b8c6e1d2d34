#include "log/console.h"

#include "system/hush.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };

struct phrase time_text(double time_us) {
    const char *unit = time_us < 1e3 ? "us" : time_us < 1e6 ? "ms" : "s";
    double number = time_us < 1e3 ? time_us : time_us < 1e6 ? time_us / 1e3 : time_us / 1e6;
    return phrase_format("%.*f %s", number < 10 ? 3 : number < 100 ? 2 : 1, number, unit);
}

/* By the descriptor, to leave the state of the program's own stderr stream alone. */
__attribute__((format(printf, 1, 2))) static void print(const char *format, ...) {
    struct hush hush = hush_begin();
    va_list arguments;
    va_start(arguments, format);
    vdprintf(STDERR_FILENO, format, arguments);
    va_end(arguments);
    hush_end(&hush);
}

void console_say(enum verbosity verbosity, const char *message) {
    if (verbosity != VERBOSITY_QUIET && *message)
        print("gputune: %s\n", message);
}

static bool shows_progress(enum verbosity verbosity) {
    const char *terminal = getenv("TERM");
    return verbosity == VERBOSITY_SUMMARY && isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
}

static void show_progress(const struct record *record) {
    size_t size = space_size(&record->space);
    int filled = (int)(BAR_WIDTH * record->results.count / size);
    print("\r\033[Kgputune: %.24s [%-*.*s] %zu/%zu", record->name, BAR_WIDTH, filled, "########################",
          record->results.count, size);
}

void console_trial(enum verbosity verbosity, const struct record *record, const struct result *result) {
    if (shows_progress(verbosity))
        show_progress(record);
    if (verbosity != VERBOSITY_TRIALS)
        return;
    struct phrase line = phrase_format("%s: %s: %s", record->name, space_label(&record->space, result->point).text,
                                       status_name(result->status));
    if (result->time_us > 0)
        phrase_add(&line, ", %s", time_text(result->time_us).text);
    if (result->detail)
        phrase_add(&line, ": %s", json_string_value(result->detail));
    console_say(verbosity, line.text);
}

void console_clear_progress(enum verbosity verbosity) {
    if (shows_progress(verbosity))
        print("\r\033[K");
}

void console_summary(enum verbosity verbosity, const struct record *record) {
    const struct result *winner = record_find(record, record->winner);
    const char *slash = strrchr(record->file, '/');
    struct phrase line = phrase_format("%s (%s:%u): ", record->name, slash ? slash + 1 : record->file, record->line);
    if (record->decision == DECISION_ORIGINAL)
        phrase_add(&line, "not tuned: %s", record->reason.text);
    else if (record->winner == POINT_ORIGINAL)
        phrase_add(&line, "the original stays, %s", time_text(winner->time_us).text);
    else
        phrase_add(&line, "%s, %s, %.2fx as fast", space_label(&record->space, record->winner).text,
                   time_text(winner->time_us).text, record->original.time_us / winner->time_us);
    if (record->metric && record->decision != DECISION_ORIGINAL)
        phrase_add(&line, ", with the least %s", record->metric);
    if (record_is_newly_decided(record))
        phrase_add(&line, "; %s%zu trial%s in %.2f s%s", record->decision == DECISION_PREDICTED ? "predicted, " : "",
                   record->spent.trials, record->spent.trials == 1 ? "" : "s", record->tuning_s,
                   record->is_complete ? "" : "; the next run goes on");
    console_say(verbosity, line.text);
}
