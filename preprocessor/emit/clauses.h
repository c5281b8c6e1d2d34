/* The lambdas through which the library reaches a site's `out`, `scratch` and `reference` clauses. */
#pragma once
#include "emit/render.h"

void clauses_emit_sections(struct rendering rendering);
void clauses_emit_reference(struct rendering rendering);
