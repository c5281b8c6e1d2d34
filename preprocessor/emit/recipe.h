/* The definition of a site's gputune_recipe, with the sources that it carries. */
#pragma once
#include "emit/emit.h"

void recipe_emit(struct text *out, const struct plan *plan, size_t site, const struct emit_options *options);
