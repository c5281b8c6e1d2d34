#include "predict/block_model.h"

#include <math.h>

static double blocks_for_each(const struct block_launch *launch) {
    return launch->traits.of[TRAIT_BLOCKS] / fmax(launch->capacity.multiprocessors, 1);
}

/* Occupancy is counted only while a multiprocessor has work, so never of less than one block. */
double block_occupancy_bound(const struct block_launch *launch) {
    double resident = fmax(traits_resident_blocks(&launch->traits, launch->capacity), 1);
    return traits_occupancy(&launch->traits, launch->capacity) * fmin(fmax(blocks_for_each(launch), 1) / resident, 1);
}

/* Trees see only the order of values, so none needs scaling. The geometry is relative to the GPU, to carry to others.
 */
void block_inputs(const struct block_launch *launch, float inputs[BLOCK_INPUTS]) {
    const struct traits *traits = &launch->traits;
    const double values[] = {
        traits->of[TRAIT_THREADS],
        launch->dimensions > 1 ? launch->block_x : 0,
        blocks_for_each(launch),
        blocks_for_each(launch) * traits->of[TRAIT_THREADS] / fmax(launch->capacity.threads, 1),
        traits_occupancy(traits, launch->capacity),
        traits_resident_blocks(traits, launch->capacity),
        traits->of[TRAIT_REGISTERS],
        traits->of[TRAIT_SHARED_BYTES],
        traits->of[TRAIT_INSTRUCTIONS],
        traits->of[TRAIT_LOOPS],
        traits->of[TRAIT_BARRIERS],
        traits->of[TRAIT_ATOMICS],
        traits->of[TRAIT_LOADS],
        traits_share(traits, TRAIT_LOADS) + traits_share(traits, TRAIT_STORES),
        traits_share(traits, TRAIT_SHARED_ACCESSES),
        traits_share(traits, TRAIT_SINGLES) + traits_share(traits, TRAIT_TENSORS),
        traits_share(traits, TRAIT_DOUBLES),
        traits_share(traits, TRAIT_SPECIALS),
    };
    _Static_assert(sizeof values == BLOCK_INPUTS * sizeof *values, "BLOCK_INPUTS counts them");
    for (unsigned input = 0; input < BLOCK_INPUTS; input++)
        inputs[input] = (float)values[input];
}

struct block_forecast block_forecast(const struct block_model *model, const struct block_launch *launch) {
    const double least_occupancy = 0.001;
    float inputs[BLOCK_INPUTS];
    block_inputs(launch, inputs);
    double share = fmin(forest_predict(&model->occupancy, inputs), 1);
    return (struct block_forecast){forest_predict(&model->slowdown, inputs),
                                   fmax(share * block_occupancy_bound(launch), least_occupancy)};
}
