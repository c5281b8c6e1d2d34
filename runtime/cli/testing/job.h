/* One `gputune run`: the state that its steps share. Each step prints what it finds, and adds it to the outcomes. */
#pragma once
#include "cli/testing/outcomes.h"
#include "cli/testing/source.h"
#include "system/paths.h"
#include <jansson.h>

struct job {
    struct source_file source;
    const char *device, *timeout; /* as the user gave them, or null */
    bool sanitizes, tunes;

    json_t *tests; /* the sites to test; empty for a file that is a program itself */
    struct path folder, program, sanitizer;
    outcome_list outcomes;
};

/* Reads the file, and builds the program in a temporary folder. */
bool job_build(struct job *job);
/* Tests each kernel in a process of its own, since a fault spoils all that a process does afterwards. */
void job_run(struct job *job);

/* Finds compute-sanitizer. */
bool job_prepare_sanitizer(struct job *job);
/* `command` starts the program, and ends without a null. */
void job_sanitize(struct job *job, const char *kernel, word_list command);
