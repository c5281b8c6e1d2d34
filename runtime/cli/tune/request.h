/* What gputune tune has been asked, and its two kinds of work. */
#pragma once
#include "team/coordinator.h"

enum { MOST_EARLIER = 16 };

struct tune_request {
    char **captures;
    size_t capture_count;

    const char *recording, *original, *store_folder;
    const char *earlier[MOST_EARLIER];
    size_t earlier_count, trial_ms;

    size_t seed, most_trials;
    bool stays_alone;
};

/* These form the team and leave it, and return an exit status. */
int tune_captures(const struct tune_request *request, const struct settings *settings, struct team *team);
int tune_recording(const struct tune_request *request, const struct settings *settings, struct team *team);

/* In no folder, if the cache cannot be trusted. */
void tune_begin_log(struct log *log, const struct settings *settings, const char *note);
/* Takes `ranks`, which may be null. */
void tune_write_log(struct log *log, const struct settings *settings, const struct record *record, json_t *ranks);
