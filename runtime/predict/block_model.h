/* For a kernel that has never run: how a block size will do, from the compiled code and the GPU alone. */
#pragma once
#include "core/traits.h"
#include "predict/trees.h"

struct block_launch {
    struct traits traits;
    struct capacity capacity;
    int dimensions, block_x;
};

struct block_model {
    struct forest slowdown;  /* the logarithm of the time over the best block's */
    struct forest occupancy; /* achieved, as a part of block_occupancy_bound */
};

struct block_forecast {
    double slowdown, occupancy;
};

/* `make block-model` writes it, from runtime/trainer/blocks.csv. */
extern const struct block_model shipped_block_model;

enum { BLOCK_INPUTS = 18 };

void block_inputs(const struct block_launch *launch, float inputs[BLOCK_INPUTS]);
/* What the multiprocessors' limits and the grid allow, from 0 to 1. */
double block_occupancy_bound(const struct block_launch *launch);
/* The occupancy is above zero. */
struct block_forecast block_forecast(const struct block_model *model, const struct block_launch *launch);
