/* The requests that start the manifest's launch on the worker's copy. */
#pragma once
#include "bench/trial.h"
#include "worker/copy.h"

struct launch {
    const struct context *context;
    struct copy *copy;
    struct trial trial;
    CUmodule module;
    CUfunction kernel;
    bool was_refused, has_launched; /* which tell whose fault an error is */
};

/* Any request but loading and unloading. */
CUresult launch_carry_out(struct launch *launch, struct request request, struct reply *reply);
