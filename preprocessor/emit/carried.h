/* The sources that a program carries for a site's recipe: the user's files, with holes for a batch of variants. */
#pragma once
#include "emit/emit.h"

translation carried_whole(struct arena *arena, const struct plan *plan, size_t site,
                          const struct emit_options *options);
translation carried_lean(struct arena *arena, const struct plan *plan, size_t site, const struct emit_options *options);
