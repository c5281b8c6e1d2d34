/* The log of gputune tune. */
#include "cli/tune/request.h"

#include "cache/caps.h"
#include "log/console.h"
#include "system/trust.h"

void tune_begin_log(struct log *log, const struct settings *settings, const char *note) {
    log_begin(log, *trust_refusal(settings->folder.text).text ? "" : settings->folder.text);
    log_add_note(log, note);
    console_say(settings->verbosity, settings->complaint.text);
}

void tune_write_log(struct log *log, const struct settings *settings, const struct record *record, json_t *ranks) {
    size_t position = log_entry_count(log);
    log_set_entry(log, position, record);
    if (ranks)
        json_object_set_new(json_array_get(json_object_get(log->document, "sites"), position), "ranks", ranks);
    if (!log_write(log)) {
        struct phrase refusal = trust_refusal(settings->folder.text);
        console_say(settings->verbosity, *refusal.text ? refusal.text : "cannot write the log; set GPUTUNE_DIR");
    }
    caps_enforce(settings);
}
