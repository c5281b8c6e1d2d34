/* Gradient boosting for least squares. The same rows give the same forest. */
#pragma once
#include "predict/block_model.h"
#include <stddef.h>

struct boosting_row {
    float inputs[BLOCK_INPUTS];
    double residual; /* the target, at first */
    unsigned char bins[BLOCK_INPUTS];
    unsigned leaf;
};

/* The caller fills in the inputs and residuals. There may be no rows. */
void boost(struct forest *forest, struct boosting_row *rows, size_t count);
