/* One attempt to decide for a shape, from the store or by trials, with its entry in the log. */
#pragma once
#include "library/process.h"
#include "library/sites.h"
#include "runners/variant.h"

struct visit {
    struct process *process;
    struct meeting meeting;
    struct site_state *site;
    struct shape_state *shape;
    struct kernel_terms terms; /* of the kernel as written */
    bool is_paused;
    bool *has_run; /* see gputune_choice */
};

/* The caller holds the work mutex, and not the state mutex. */
void decide(const struct visit *visit);
/* Logs that the original runs, in a new entry, and returns its position. The caller holds the state mutex. */
size_t log_undecided(const struct visit *visit, const struct obstacle *obstacle);
