/* Which of a file's decisions a site carries. Only the running program has the keys that tell whether one holds. */
#pragma once
#include "base/text.h"
#include "plan/plan.h"

void decisions_assign(struct arena *arena, const decision_list *all, struct plan_site *site);
/* The variants that they need compiled in, each as lines of NAME=value. */
string_list decisions_winners(struct arena *arena, const struct plan_site *site);
