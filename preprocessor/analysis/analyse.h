/* A loaded translation unit to its plan. */
#pragma once
#include "plan/plan.h"
#include "syntax/unit.h"

/* `flags` is whatever else can change the compiled code. Null after an error, which is in the unit's diagnostics. */
struct plan *analyse(struct unit *unit, const char *flags);
