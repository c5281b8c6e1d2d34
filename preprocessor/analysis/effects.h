/* Host code that depends on a param runs again for each variant and at each launch, so it must change nothing. */
#pragma once
#include "analysis/graph.h"

/* The operator that assigns to the variable or to a member of it, at this use; or null. */
struct token *assignment_at(struct token *use);
/* Reports an error about `what` if the expression, or a function that it calls, has an effect that gtpp can see. */
void check_repeatable(struct site *site, struct span expression, const char *what);
/* Whether the declaration with this `static` is of something that can change, and outlives a launch. */
bool declares_mutable_state(struct token *keyword);
