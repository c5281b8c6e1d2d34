/* Traces the compiler's errors to the combinations that caused them, and remembers those between builds. */
#pragma once
#include "plan/plan.h"

/* Sets compile_error where a message names a combination, by its tag or by its suffix. Returns how many are new. */
size_t blame_from_messages(struct arena *arena, struct plan *plan, const char *messages);
/* The text of the first error among the messages. */
const char *blame_first_error(struct arena *arena, const char *messages);

/* What is remembered holds for exactly this code, these flags and this compiler. Failing to remember is no error. */
void blame_recall(struct arena *arena, struct plan *plan, const char *nvcc);
void blame_remember(struct arena *arena, const struct plan *plan, const char *nvcc);
