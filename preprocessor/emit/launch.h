/* The statement that replaces a launch: the site's tables, the launch as written, and a case for each variant. */
#pragma once
#include "emit/render.h"

/* `index` is the site's, if its combinations are to be tagged; otherwise null. */
void launch_emit(struct text *out, const struct plan_site *site, const size_t *index);
