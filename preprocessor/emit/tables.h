/* What the library is told of a site: its constant tables, and the values that it has as the program arrives there. */
#pragma once
#include "emit/render.h"

void tables_emit(struct text *out, const struct plan_site *site);
/* Those of the params as written, and of the keys. */
void tables_emit_values(struct rendering rendering);
/* An initialiser of gputune::meeting. */
void tables_emit_meeting(struct text *out, const struct plan_site *site);
/* A string literal or nullptr, and a comma. */
void tables_emit_text(struct text *out, const char *string);
