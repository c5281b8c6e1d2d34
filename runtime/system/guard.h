/* Runs the program's host code with values that its author never tried, and survives what they may cause. */
#pragma once
#include "core/phrase.h"
#include "gputune/abi.h"
#include <stdbool.h>

/* False if the work divided by zero, touched bad memory or failed an assert; `cause` then says which. */
bool guard_run(const struct gputune_call *call, void (*work)(void *context), void *context, struct phrase *cause);
/* Between these two, guard_run needs no system call. */
void guard_hold(void);
void guard_release(void);
