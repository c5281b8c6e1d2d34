/* The first round: each point that the search proposes is checked once and timed briefly, while later ones compile. */
#pragma once
#include "tuner/progress.h"

/* `space_has_changed` since the stored decision. False if an obstacle ended it. */
bool screen_space(struct progress *progress, bool space_has_changed);
