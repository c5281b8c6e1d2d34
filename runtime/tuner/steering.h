/* Tells the search what the trials have shown, and reads counters for it where they cost little. */
#pragma once
#include "tuner/trial.h"

struct steering {
    struct progress *progress;
    struct search *search;
    bool uses_counters;
    LIST(size_t) untold; /* points whose cost will be the original's, once that is measured */
    struct index counted;
    size_t trials_at_last_burst;
    double began_s, counting_s;
};

void steering_tell(struct steering *steering, size_t point, const struct assessment *assessment);
/* Sets up the counters that the search and the finalists need, once that is due. True when they are ready. */
bool steering_prepare_counters(const struct steering *steering);
/* For a moment at which no compiled variant is waiting. Returns whether it read any. */
bool steering_read_counters(struct steering *steering);
void steering_destroy(struct steering *steering);
