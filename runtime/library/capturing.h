/* GPUTUNE_MODE=capture: the original runs, and the site's first launch that could be tuned is saved. */
#pragma once
#include "library/decide.h"

/* Ends with an obstacle, which says where the capture is, or why there is none. True if one was saved. */
bool capturing_save(const struct visit *visit, struct shape_keys keys, struct record *record,
                    struct obstacle *obstacle);
