/* Finds out what the right result is, and whether this input can tell a wrong variant from a right one. */
#pragma once
#include "runners/judge.h"
#include "runners/reference.h"

/* Sets the judge's standards and the replica's deadline. The standards may point into `reference`. */
bool truth_establish(struct judge *judge, struct reference *reference);
