/* From a loaded unit to the plan for its sites. */
#pragma once
#include "plan/plan.h"
#include "syntax/unit.h"

enum { USUAL_MOST_COMPILED_IN = 48, MOST_COMPILED_IN = 512 };

struct analysis_terms {
    const char *flags;       /* the compiler options that can change the code; they become part of each site's key */
    size_t most_compiled_in; /* a site with more combinations gets a recipe, if it can have one */
    /* The stored winners of the site with this key, each as lines of NAME=value. May be null. */
    string_list (*find_winners)(struct arena *arena, const char *code_key);
    const decision_list *decisions; /* to build in; null without a file of them */
};

/* Null after an error. */
struct plan *analyse(struct unit *unit, const struct analysis_terms *terms);
/* Finds only the unit's declarations and tests. False after an error. */
bool analyse_tests(struct unit *unit);
