/* The worker's copy of the program's GPU memory and code. Memory lies at the program's own addresses, so every pointer
 * in it stays true. */
#pragma once
#include "bench/mirror.h"
#include "core/list.h"
#include "core/shape.h"
#include "worker/context.h"
#include "worker/modules.h"

struct copy {
    struct mirror mirror;
    size_t file_size;
    LIST(struct extent) reserved, mapped;
    CUmodule module;
    struct modules variants;
};

/* CUDA_ERROR_ALREADY_MAPPED if an address is taken. After a failure, only ending the process cleans up. */
CUresult copy_load(struct copy *copy, struct context *context, int file);
CUresult copy_unload(struct copy *copy);
