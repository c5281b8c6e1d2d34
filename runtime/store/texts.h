/* How the store spells a variant: as its config in JSON, and the original as "". Only store/ includes this. */
#pragma once
#include "core/space.h"

/* These two give null for lack of memory, which the tables refuse. The first takes over the value. */
char *text_of_json(json_t *value);
char *text_of_point(const struct space *space, size_t point);
bool point_of_text(const struct space *space, const char *text, size_t *point);
