/* Timings are fair only with one tuner on a GPU. No program waits for the turn. */
#pragma once
#include "core/obstacle.h"
#include "gpu/device.h"
#include "system/settings.h"

struct turn {
    bool is_held;
    int lock, claim; /* among those that share the folder, even from containers; and among all on this machine */
    int shape;       /* the lock on what is being tuned */
};

bool turn_take(struct turn *turn, const struct settings *settings, const struct device *device,
               struct obstacle *obstacle);
/* For gputune tune, which has nothing else to do. */
bool turn_await(struct turn *turn, const struct settings *settings, const struct device *device,
                struct obstacle *obstacle);
/* Adds to a turn that is held the right to tune this shape, among all who share the folder. */
bool turn_claim_shape(struct turn *turn, const struct settings *settings, struct digest context,
                      struct obstacle *obstacle);
void turn_give_back(struct turn *turn);
