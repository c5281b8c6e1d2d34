/* Why a launch has few warps on the GPU: its grid, or what one block takes of a multiprocessor. */
#pragma once
#include "core/phrase.h"
#include <stdbool.h>

struct phrase occupancy_evidence(const json_t *entry, const json_t *measured, bool leaves_some_idle);
const char *occupancy_advice(const json_t *entry, const json_t *measured);
