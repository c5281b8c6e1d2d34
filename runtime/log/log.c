#include "log/log.h"

#include "log/diagnosis.h"
#include "system/clock.h"
#include "system/files.h"
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Keys can give a long job any number of shapes, and each write is of the whole log. */
enum { MOST_ENTRIES = 10000 };

static const char *const decision_names[] = {"original", "cached", "tuned", "predicted"};

void log_begin(struct log *log, const char *folder) {
    struct timespec now;
    struct tm calendar;
    char started[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now.tv_sec, &calendar));
    *log = (struct log){.document = json_pack("{si ss so ss s[] s[]}", "format", LOG_FORMAT, "version", GPUTUNE_VERSION,
                                              "program", json_from_bytes(program_invocation_short_name), "started",
                                              started, "notes", "sites")};
    if (*folder) {
        log->folder = path_format("%s/logs", folder);
        log->path =
            path_format("%s/%011lld%09ld-%d.json", log->folder.text, (long long)now.tv_sec, now.tv_nsec, getpid());
    }
}

void log_end(struct log *log) {
    json_decref(log->document);
    log->document = NULL;
}

size_t log_entry_count(const struct log *log) {
    return json_array_size(json_object_get(log->document, "sites"));
}

static json_t *number_if_known(double number) {
    return number > 0 ? json_real(round(1e4 * number) / 1e4) : json_null();
}

/* A point that is the original has the original's measurements. */
static json_t *measured(const struct record *record, const struct result *result) {
    const struct result *source = result->is_original ? &record->original : result;
    return json_pack("{so so so}", "config", space_config(&record->space, result->point), "time_us",
                     number_if_known(source->time_us), "counters",
                     source->counters ? json_incref(source->counters) : json_object());
}

static json_t *variants(const struct record *record) {
    json_t *all = json_array();
    LIST_EACH (result, record->results) {
        json_t *variant = measured(record, result);
        json_object_set_new(variant, "status", json_string(status_name(result->status)));
        json_object_set_new(variant, "detail", result->detail ? json_incref(result->detail) : json_string(""));
        json_array_append_new(all, variant);
    }
    return all;
}

static json_t *moment(double date_s) {
    return date_s > 0 ? json_real(date_s) : json_null();
}

static json_t *trial_moments(const struct record *record) {
    json_t *all = json_array();
    LIST_EACH (result, record->results)
        json_array_append_new(all, moment(result->tried_at_s));
    return all;
}

static json_t *source_lines(const struct record *record) {
    json_t *all = json_array();
    for (const struct gputune_line *line = record->excerpt; line && line->file; line++)
        json_array_append_new(all, json_pack("{so si so}", "file", json_from_bytes(line->file), "line",
                                             (int)line->number, "text", json_from_bytes(line->text)));
    return all;
}

static json_t *multiprocessors(struct capacity capacity) {
    if (!capacity.multiprocessors)
        return json_null();
    return json_pack("{si si si si si}", "count", capacity.multiprocessors, "threads", capacity.threads, "blocks",
                     capacity.blocks, "registers", capacity.registers, "shared_bytes", capacity.shared_bytes);
}

static json_t *prediction(const struct record *record) {
    const struct foresight *foresight = &record->foresight;
    if (!foresight->time_us && !foresight->occupancy)
        return json_null();
    return json_pack("{so so so so so so}", "config", space_config(&record->space, foresight->point), "time_us",
                     number_if_known(foresight->time_us), "lowest_us", number_if_known(foresight->lowest_us),
                     "highest_us", number_if_known(foresight->highest_us), "occupancy",
                     number_if_known(foresight->occupancy), "doubt", json_from_bytes(record->doubt.text));
}

static json_t *entry_of(const struct record *record) {
    const struct effort *spent = &record->spent, *saved = &record->saved;
    json_t *entry =
        json_pack("{so so si so so ss so sb}", "name", json_from_bytes(record->name), "file",
                  json_from_bytes(record->file), "line", (int)record->line, "device", json_from_bytes(record->device),
                  "shape", json_from_bytes(record->shape.text), "decision", decision_names[record->decision], "reason",
                  json_from_bytes(record->reason.text), "complete", (int)record->is_complete);
    json_object_update_new(
        entry, json_pack("{sI sI sI sI sf s{sI sI sI sI}}", "trials_run", (json_int_t)spent->trials, "reference_runs",
                         (json_int_t)spent->reference_runs, "comparisons_run", (json_int_t)spent->comparisons,
                         "bytes_transferred", (json_int_t)spent->bytes, "tuning_s", record->tuning_s, "saved", "trials",
                         (json_int_t)saved->trials, "reference_runs", (json_int_t)saved->reference_runs, "comparisons",
                         (json_int_t)saved->comparisons, "bytes", (json_int_t)saved->bytes));
    json_object_update_new(
        entry, json_pack("{sI so so so so}", "space_size", (json_int_t)space_size(&record->space), "counters_note",
                         json_from_bytes(record->counters_note.text), "original", measured(record, &record->original),
                         "best", measured(record, record_find(record, record->winner)), "variants", variants(record)));
    json_object_update_new(entry, json_pack("{sI so so ss}", "compiles_run", (json_int_t)spent->compiles, "minimized",
                                            json_from_bytes(record->metric ?: "time"), "search_note",
                                            json_from_bytes(record->search_note.text), "bottleneck",
                                            diagnose(json_object_get(entry, "best")).name));
    json_object_set_new(entry, "tried_at_s", trial_moments(record));
    json_object_set_new(entry, "began_at_s", moment(record->began_at_s));
    json_object_set_new(entry, "params", space_params(&record->space));
    json_object_set_new(entry, "source", source_lines(record));
    json_object_set_new(entry, "multiprocessors", multiprocessors(record->capacity));
    json_object_set_new(entry, "prediction", prediction(record));
    json_object_set_new(entry, "was_predicted", json_boolean(record->was_predicted));
    json_object_set_new(entry, "built_in", json_boolean(record->is_built_in));
    return entry;
}

void log_set_entry(struct log *log, size_t position, const struct record *record) {
    json_t *entries = json_object_get(log->document, "sites");
    if (position < json_array_size(entries))
        json_array_set_new(entries, position, entry_of(record));
    else if (position < MOST_ENTRIES)
        json_array_append_new(entries, entry_of(record));
    else if (!log_add_note(log, phrase_format("only the first %d shapes are listed", MOST_ENTRIES).text))
        return;
    log->is_unwritten = true;
}

bool log_add_note(struct log *log, const char *note) {
    json_t *notes = json_object_get(log->document, "notes"), *added = json_from_bytes(note);
    bool is_new = true;
    for (size_t index = 0; index < json_array_size(notes); index++)
        is_new &= !json_equal(json_array_get(notes, index), added);
    if (is_new)
        json_array_append(notes, added);
    json_decref(added);
    log->is_unwritten |= is_new && log_entry_count(log);
    return is_new;
}

static bool publish(const struct log *log) {
    char *text = json_dumps(log->document, JSON_COMPACT | JSON_REAL_PRECISION(LOG_DIGITS));
    bool is_published = text && folder_make(log->folder.text) && file_publish(log->path.text, text, strlen(text));
    free(text);
    return is_published;
}

bool log_write(struct log *log) {
    if (!log->is_unwritten || !*log->path.text)
        return !log->is_unwritten;
    double began_s = clock_now_s();
    log->is_unwritten = !publish(log);
    log->next_write_s = began_s + 20 * (clock_now_s() - began_s);
    return !log->is_unwritten;
}

void log_write_if_due(struct log *log) {
    if (clock_now_s() >= log->next_write_s)
        log_write(log);
}
