/* The points that a search has proposed or been told of, and what came of them. A zeroed one is empty. */
#pragma once
#include "core/index.h"
#include "core/list.h"
#include "search/bottleneck.h"

enum outcome { OUTCOME_PENDING, OUTCOME_FAILED, OUTCOME_MEASURED };

struct attempt {
    size_t point;
    enum outcome outcome;
    double cost;
    struct profile profile;
};

struct history {
    LIST(struct attempt) attempts;
    struct index by_point;
    size_t told, measured;
    size_t best;         /* a position in `attempts`, once something is measured */
    size_t told_at_gain; /* `told` when the best cost last fell by enough to matter */
    double cost_at_gain;
};

bool history_has(const struct history *history, size_t point);
/* The point's attempt, a pending one if it is new. Null for lack of memory. */
struct attempt *history_note(struct history *history, size_t point);
void history_settle(struct history *history, struct attempt *attempt, double cost, const json_t *counters);
/* How many outcomes have been told since the last gain. */
size_t history_stall(const struct history *history);
void history_clear(struct history *history);
