/* The ranks of one gputune tune. Those with GPUs of one kind form a group, whose lowest rank coordinates its searches.
 * Without mpirun or srun the team is this process alone, and MPI is not loaded. */
#pragma once
#include "team/hand.h"

struct member {
    int rank;
    unsigned compilers; /* at a time */
    size_t subject_count;
    struct digest kind; /* zero if it cannot work */
};

struct team {
    struct network network;
    LIST(struct member) group; /* this rank's, in the order of the ranks */
    bool has_workers;          /* in any group */
    struct hand hand;
};

/* False with an obstacle. */
bool team_join(struct team *team, bool stays_alone, struct obstacle *obstacle);
/* Every rank calls it once, and then begins to take orders. `subjects` must last until the team is left. */
bool team_form(struct team *team, struct digest kind, const struct settings *settings, const struct subjects *subjects,
               struct obstacle *obstacle);
bool team_is_led_here(const struct team *team);
/* Waits for the group's coordinator. Under MPI it ends the process, so as not to wait for a trial that nobody needs. */
int team_leave(struct team *team, int status);
