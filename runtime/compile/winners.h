/* Tells the next build which variants to compile in: a small file for each, which gtpp reads. */
#pragma once
#include "core/space.h"

/* Failing to is no error: the variant is then compiled on demand again. */
void winners_note(const char *folder, const struct gputune_call *call, const struct space *space, size_t point);
/* The combination that the build has compiled in for the point, or GPUTUNE_ORIGINAL. */
int winners_find(const struct gputune_recipe *recipe, const struct space *space, size_t point);
/* Those that are compiled in. Returns how many. */
size_t winners_list(const struct gputune_recipe *recipe, const struct space *space, size_t *points, size_t most);
