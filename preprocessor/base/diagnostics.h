/* Messages about the user's source, with file, line, column and a caret. They are collected, not printed. */
#pragma once
#include "base/source.h"
#include "base/text.h"

struct diagnostic {
    struct location where;
    const char *message;
    bool is_note;
};

struct diagnostics {
    struct text messages;
    VECTOR(struct diagnostic) entries; /* the same, for programs */
    size_t error_count;
};

void report_error(struct diagnostics *diagnostics, struct location where, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* A second place that explains the error just reported. */
void report_note(struct diagnostics *diagnostics, struct location where, const char *message);

/* Counts characters, from 1. */
size_t source_column(const struct source *source, size_t offset);
