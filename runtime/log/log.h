/* A run's log: one JSON file in the folder logs/, with an entry for each site and shape. */
#pragma once
#include "core/record.h"
#include "system/paths.h"

enum { LOG_FORMAT = 1, LOG_DIGITS = 13 /* for milliseconds since the epoch */ };

struct log {
    json_t *document;
    struct path folder, path;
    bool is_unwritten;
    double next_write_s;
};

/* `folder` is the one that holds the store. Nothing is written yet. */
void log_begin(struct log *log, const char *folder);
void log_end(struct log *log);
size_t log_entry_count(const struct log *log);
/* Replaces the entry at `position`, or adds one if that is the count of entries. */
void log_set_entry(struct log *log, size_t position, const struct record *record);
/* Something to say of the whole run. False if the log has it already. */
bool log_add_note(struct log *log, const char *note);

bool log_write(struct log *log);
/* Keeps writing to a small share of the time, however many entries a run has. */
void log_write_if_due(struct log *log);
