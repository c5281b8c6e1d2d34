/* Finds the memory that a launch can reach, from its arguments, its clauses, the device variables that its code names
 * and the pointers stored in any of those, and copies it to the host. */
#pragma once
#include "capture/capture.h"

/* Fills in the capture's blocks and roots. */
bool reach_memory(struct capture *capture, const struct gputune_call *call, struct obstacle *obstacle);
