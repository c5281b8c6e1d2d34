/* What the logs last said of a file's sites. */
#pragma once
#include <jansson.h>

/* Gives each of the sites that `gputune check` found its field "last". */
void last_results_add(json_t *sites);
