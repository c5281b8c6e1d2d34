/* The runner that answers from a recording, and needs no GPU. */
#pragma once
#include "runners/recording.h"
#include "runners/runner.h"

struct replay {
    struct runner runner;
    const struct recording *recording;
    size_t original; /* the point that stands for the program as written */
};

struct replay replay_create(const struct recording *recording, size_t original);
