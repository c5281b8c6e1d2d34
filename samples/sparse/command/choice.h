/* The plan that gputune chooses, and how it came to it. */
#pragma once
#include "command/command.h"
#include <gputune.h>

struct choice {
    struct sparse_plan_name name;
    struct gputune_decision decision;
    bool has_fallen_back; /* from the decision's plan to one that needs less memory */
    double began_s, elapsed_s;
};

/* Around the call that tunes. `site` is its directive's name. */
struct choice choice_begin(void);
void choice_end(struct choice *choice, const char *site, struct sparse_plan_name name);

void choice_print(const struct choice *choice);
json_t *choice_json(const struct choice *choice);
