/* In a file of its own, so that the trainer links without it. */
#include "predict/block_model.h"

const struct block_model shipped_block_model = {
#include "predict/shipped_blocks.inc"
};
