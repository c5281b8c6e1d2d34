/* A reading in the JSON of `gputune check`. */
#pragma once
#include "reader/reading.h"
#include <jansson.h>

json_t *findings_of(const struct reading *reading);
