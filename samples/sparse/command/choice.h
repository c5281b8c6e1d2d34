/* The plan that gputune chooses, and how it came to it. */
#pragma once
#include "command/bench.h"
#include <gputune.h>

struct choice {
    struct sparse_plan plan;
    struct gputune_decision decision;
    double elapsed_s;
};

struct choice choice_make(const struct bench *bench, enum sparse_candidates candidates);
void choice_print(const struct choice *choice);
json_t *choice_json(const struct choice *choice);
