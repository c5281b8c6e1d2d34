/* The training data of the model of blocks: a CSV file with a row for each kernel, size and block. */
#pragma once
#include "core/list.h"
#include "predict/block_model.h"
#include <stdbool.h>

struct example {
    char kernel[64];
    double items;
    struct block_launch launch;
    bool is_api_choice; /* the block of cudaOccupancyMaxPotentialBlockSize, for comparison only */
    double time_us;
    double occupancy; /* zero if it was not counted */
    double slowdown;  /* the logarithm of its time over the least in its contest */
};

typedef LIST(struct example) example_list;

/* On failure, writes the error to stderr. Free the items either way. */
bool examples_read(const char *path, example_list *examples);
/* A contest is a run of rows of one kernel and size. This gives the row after the one that begins at `first`. */
size_t examples_contest_end(const example_list *examples, size_t first);
