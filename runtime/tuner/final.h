/* The last round: the fastest few are checked again and timed in turns with the original, so that a change of clock
 * speed or a neighbour on the GPU touches all alike. */
#pragma once
#include "tuner/progress.h"

/* Whether the result could win. */
bool is_contender(const struct result *result);
/* Sets the record's winner. False if an obstacle ended it. */
bool hold_final(struct progress *progress, bool reads_counters);
/* Reads the counters of the likely finalists, while the last variants are compiling. */
void final_count_ahead(struct progress *progress);
/* Sets up for the finalists' counters in the background. True once they are ready. */
bool final_prepare_counters(const struct progress *progress);
