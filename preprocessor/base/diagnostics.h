/* Messages about the user's source, with file, line, column and a caret. They are collected, not printed. */
#pragma once
#include "base/source.h"
#include "base/text.h"

struct diagnostics {
    struct text messages;
    size_t error_count;
};

void report_error(struct diagnostics *diagnostics, struct location where, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* A second place that explains the error just reported. */
void report_note(struct diagnostics *diagnostics, struct location where, const char *message);
