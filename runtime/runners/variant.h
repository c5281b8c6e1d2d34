/* The launch that a point stands for, as the program's own host code works it out. */
#pragma once
#include "gpu/device.h"
#include "runners/runner.h"
#include "saved/saved.h"

/* One arrival of the program at a site. */
struct meeting {
    const struct gputune_call *call;
    const struct device *device;
    struct space space;
    bool is_of_class; /* launches of many shapes share the verdict, so their signatures cannot be held to one */
    const struct saved *saved; /* answers for a program that has gone; otherwise null */
};

/* Where the site's kernels are. */
struct object meeting_code(const struct meeting *meeting);

void variant_numbers(const struct space *space, size_t point, long long numbers[GPUTUNE_MOST_PARAMS]);
/* The case of the site's host code that describes it. */
int variant_combination(const struct meeting *meeting, size_t point);
bool variant_is_on_demand(const struct meeting *meeting, size_t point);
/* The blocks of a grid, or the threads of a block. */
size_t volume_of(const unsigned sides[3]);
/* All of a launch but its kernel. */
struct digest variant_operands(const struct gputune_launch *launch);
/* What the program makes of the point, whatever the GPU: a launch, or another status and a refusal. */
enum status variant_describe(const struct meeting *meeting, size_t point, struct gputune_launch *launch,
                             struct phrase *refusal);
/* See struct candidate. It needs the program, and clears the launch's instance. */
uint64_t variant_signature(const struct meeting *meeting, struct gputune_launch *launch);
/* The part of examining that needs no code. `launch` is room to work in. */
bool variant_is_allowed(const struct meeting *meeting, size_t point, struct gputune_launch *launch);
/* Fills in `launch` if the candidate's status is STATUS_OK. */
struct candidate variant_examine(const struct meeting *meeting, size_t point, struct gputune_launch *launch);
/* False if a local of the launch was computed from something that has changed since, so that no variant can be trusted.
 */
bool original_is_recomputed(const struct meeting *meeting);
