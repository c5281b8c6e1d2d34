/* The statement that replaces a launch: the site's tables, the launch as written, and a case for each variant. */
#pragma once
#include "emit/render.h"

/* `index` is the site's, if its combinations are to be tagged; otherwise null. `recipe` is code that defines it. */
void launch_emit(struct text *out, const struct plan_site *site, const size_t *index, const char *recipe);
/* For a carried source, which never runs: launches that make each variant's instance of the kernel, and the original's.
 */
void launch_emit_instances(struct rendering rendering, const char *as_written);
