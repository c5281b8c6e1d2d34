/* The runner that answers from a recording, and needs no GPU. */
#pragma once
#include "runners/recording.h"
#include "runners/runner.h"

struct replay {
    struct runner runner;
    const struct recording *recording;
    size_t original;    /* the point that stands for the program as written; POINT_ORIGINAL for the baseline */
    const char *device; /* its name, if the models are to tell recordings apart */
    double trial_s;     /* that each validation sleeps */
};

struct replay replay_create(const struct recording *recording, size_t original);
/* The tuner lists no infeasible points of a large space. This adds those that the recording has. */
void replay_add_refusals(const struct replay *replay, struct record *record);
/* The tuner asks for few variants' counters, since on a GPU they take time. This gives the others that it tried theirs.
 */
void replay_add_counters(const struct replay *replay, struct record *record);
/* The recorded run chose by its noise and its metric too, which a recording lacks. So the winner that it names stands,
 * if it was tried against the same original. True if that changes the record's. */
bool replay_restore_winner(const struct replay *replay, struct record *record);
