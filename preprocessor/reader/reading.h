/* All that can be known of a source without compiling it. */
#pragma once
#include "driver/command.h"
#include "plan/plan.h"
#include "testing/test.h"

/* A tuned site of the file, or a test, or both in one. */
struct read_site {
    const struct plan_site *plan; /* null for a test that tunes nothing */
    const struct test *test;      /* null for an ordinary site */
};

struct reading {
    struct diagnostics diagnostics;
    struct unit *unit;
    test_list tests;
    VECTOR(struct read_site) sites; /* none after an error */
};

/* Without `is_for_running`, a file that has no test is read only as gtpp reads it. */
struct reading *reading_create(const struct command *command, struct source *source, bool is_for_running);
