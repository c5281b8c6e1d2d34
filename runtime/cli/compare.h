/* Two runs side by side, which may be on different GPUs. */
#pragma once
#include <jansson.h>

/* Either may lack sites that the other has. */
void compare_runs(const json_t *first, const json_t *second);
