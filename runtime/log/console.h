/* What the runtime says on stderr while it works. */
#pragma once
#include "core/record.h"
#include "system/settings.h"

void console_say(enum verbosity verbosity, const char *message);
/* After each trial: a line for it, or the progress bar. */
void console_trial(enum verbosity verbosity, const struct record *record, const struct result *result);
void console_clear_progress(enum verbosity verbosity);
void console_summary(enum verbosity verbosity, const struct record *record);

/* "371.9 us", "12.40 ms" */
struct phrase time_text(double time_us);
