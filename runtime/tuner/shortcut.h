/* In place of a search: the model's choice is validated and timed like any variant, and has a final with the original.
 */
#pragma once
#include "tuner/progress.h"

/* Sets the record's decision to DECISION_PREDICTED, or leaves it to the search, which loses no trial by this. False if
 * an obstacle ended it. `was_predicted` is of a stored decision that no longer stands. */
bool shortcut_try(struct progress *progress, bool was_predicted);
