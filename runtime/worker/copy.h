/* The worker's copy of the program's GPU memory and code. Memory lies at the program's own addresses, so every pointer
 * in it stays true; a mirror of it on the GPU holds the state that each launch starts from. */
#pragma once
#include "core/list.h"
#include "core/shape.h"
#include "worker/gpu.h"
#include "worker/protocol.h"

struct place {
    CUdeviceptr live, start;
    bool was_ever_changed;
};

struct copy {
    char *file;
    size_t file_size;
    struct manifest *manifest;
    const struct piece *pieces;
    struct place *places;
    LIST(struct extent) reserved, mapped;
    CUmodule module;
    CUdeviceptr mirror, summaries;
    CUdeviceptr cache_filler; /* zero if the launch's memory fits in the cache */
};

/* CUDA_ERROR_ALREADY_MAPPED if an address is taken. After a failure, only ending the process cleans up. */
CUresult copy_load(struct copy *copy, struct gpu *gpu, int file);
CUresult copy_unload(struct copy *copy);
/* Sets a piece's starting state to what the program had. */
CUresult copy_upload(const struct copy *copy, const struct gpu *gpu, size_t piece);
