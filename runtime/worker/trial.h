/* The ways in which the worker runs the manifest's launch on its copy. */
#pragma once
#include "worker/copy.h"

struct trial {
    const struct gpu *gpu;
    struct copy *copy;
    struct reply *reply;
    CUfunction kernel;
    bool was_refused, has_launched; /* which tell whose fault an error is */
};

CUresult trial_run(struct trial *trial);
CUresult trial_fetch(struct trial *trial, size_t piece);
CUresult trial_poison(struct trial *trial, size_t piece);
CUresult trial_time(struct trial *trial);
CUresult trial_count(struct trial *trial);
