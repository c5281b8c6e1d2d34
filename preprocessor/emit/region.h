/* The code around a region. The user's text becomes the body of a lambda, and a lambda with the variants precedes it.
 */
#pragma once
#include "emit/render.h"

/* The list, at namespace scope, of the host globals that the site with this index reaches. */
#define HOST_GLOBALS "gputune_host_globals%zu"

void region_emit_opening(struct text *out, const struct plan_site *site, size_t index, bool tags_variants);
void region_emit_closing(struct text *out, const struct plan_site *site);
