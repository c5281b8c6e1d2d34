/* Runs the program's host code with values that its author never tried, and survives what they may cause. */
#pragma once
#include "core/phrase.h"
#include <stdbool.h>

/* False if the work divided by zero, touched bad memory or called guard_escape; `cause` then says which. */
bool guard_run(void (*work)(void *context), void *context, struct phrase *cause);
/* Leaves the work that this thread is guarding. */
void guard_escape(const char *assertion);
