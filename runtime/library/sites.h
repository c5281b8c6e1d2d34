/* The sites and shapes that this run has met. Nothing here is ever freed. Callers hold the process's state mutex. */
#pragma once
#include "core/record.h"
#include "core/shape.h"

struct shape_state {
    struct digest key; /* the shape's, or its class's */
    bool is_class;
    size_t log_position;

    bool is_settled; /* for this run */
    size_t winner;
    uint64_t signature;
    struct loaded_code *code; /* the winner's, if it was compiled on demand */

    /* After each vain attempt, twice as many launches pass before the next. */
    unsigned attempts;
    size_t launches_to_skip;
    double tuning_s;
    bool has_met_pause; /* in its last attempt, which does not count; the next comes as soon as the pause ends */

    bool has_asked_store;
    double first_decision; /* store_newest_decision at that time */
};

/* What the instances of a site in a template share. */
struct site_account {
    double spent_s;
    size_t exact_shapes;
    bool has_told_winner, has_told_obstacle, has_noted_refusal;
};

struct site_state {
    struct site_account *account;
    struct primes primes;
    struct index shapes; /* from keys to addresses */
    bool has_logged_untunable;
    struct digest unseen_code; /* zero until it is needed; the work mutex covers it */
    bool is_captured;          /* and this */
};

/* These return null for lack of memory. */
struct site_state *site_state_of(const struct gputune_call *call, const struct space *space);
struct shape_state *shape_state_of(struct site_state *site, struct shape shape, struct digest device_kind,
                                   bool *is_new);
