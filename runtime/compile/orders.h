/* The compiler's state, which compiler.c fills with work and outcomes.c with what came of it. */
#pragma once
#include "compile/builder.h"
#include "core/index.h"
#include "core/list.h"

enum state {
    STATE_WAITING,
    STATE_COMPILING,
    STATE_AWAITS_TRUST,
    STATE_AWAITS_PROBE,
    STATE_DONE,
    STATE_TIMED_OUT,
    STATE_KILLED
};

struct order {
    size_t point;
    enum state state;
    size_t largest_batch;
    bool needs_whole, was_killed;
};

/* Two jobs without a variant of their own show whether this machine can compile the unit at all, and whether the lean
 * source gives the original the same instructions as the whole one. */
enum probe_state { PROBE_UNWANTED, PROBE_WANTED, PROBE_RUNNING, PROBE_DONE };

struct probe {
    enum probe_state state;
    struct digest instructions; /* zero if there were none */
};

struct slot {
    struct batch batch;
    struct probe *probe;
    bool is_busy;
};

struct compiler {
    const struct workshop *workshop;
    const char *builder_program;
    const struct settings *settings;
    struct obstacle *obstacle;
    struct builder builder;

    LIST(struct order) orders;
    struct index by_key;
    size_t first_unfinished, finished_count;
    enum trust trust;
    struct probe whole_probe, lean_probe;
    struct slot slots[MOST_JOBS];
};

/* Null if the point has not been ordered. */
struct order *order_of(const struct compiler *compiler, size_t point);
/* False with an obstacle. */
bool outcome_take(struct compiler *compiler, const struct slot *slot, const struct job_result *result);
