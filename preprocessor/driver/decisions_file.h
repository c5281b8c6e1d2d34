/* Reads the files that `gputune export --decisions` writes. */
#pragma once
#include "base/diagnostics.h"
#include "plan/plan.h"

/* False, with messages, if a file cannot be read or has a bad line. */
bool decisions_read(struct arena *arena, string_list paths, struct diagnostics *diagnostics, decision_list *decisions);
