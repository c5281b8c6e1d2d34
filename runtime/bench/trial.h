/* One request carried out on a mirror, whether the work is a launch in the worker or a region in the program. */
#pragma once
#include "bench/mirror.h"

struct trial {
    const struct gpu *gpu;
    struct mirror *mirror;
    struct reply *reply;
    /* Runs the work once: after what is in the GPU's stream, and before what follows there. */
    CUresult (*work)(void *context);
    void *context;
    bool is_in_place; /* the live memory is the program's, so what no run has changed is never written */
};

/* REQUEST_RUN, REQUEST_FETCH, REQUEST_POISON or REQUEST_UNPOISON. */
CUresult trial_carry_out(const struct trial *trial, struct request request);
/* Sets the manifest's summaries from the live pieces. */
CUresult trial_summarize(const struct trial *trial);
/* Copies the starting state back into the pieces that any run has changed, or into all. */
CUresult trial_restore(const struct trial *trial, bool restores_all);
/* Restores, and puts the cache in the state in which work is measured. */
CUresult trial_prepare_measuring(const struct trial *trial);
/* Queues one kernel. The mirror must have a cache filler. */
CUresult trial_flush_cache(const struct trial *trial);
