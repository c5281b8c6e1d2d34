/* What screening.c, which chooses the points, has in common with sharing.c, which has a crew try them. */
#pragma once
#include "tuner/steering.h"

static const double idle_wait_s = 0.02;

struct screening {
    struct progress *progress;
    struct runner *runner;
    struct crew *crew;
    struct steering steering;
    size_t space_size, fewest_trials;
    bool has_model, is_exhausted, has_news;
    LIST(size_t) compiling;
};

bool screening_is_past_deadline(const struct screening *screening);
bool screening_wants_more(struct screening *screening);
/* These return false with an obstacle. */
bool screening_consider_favourites(struct screening *screening);
bool screening_propose(struct screening *screening);
bool screening_share(struct screening *screening);
