/* Tells directives from other pragmas, and refuses what is nearly one: nvcc would ignore that in silence. */
#pragma once
#include "syntax/unit.h"

bool pragma_is_directive(const struct token *line);

/* These count what they refuse among the unit's directives, so that the file does not go to nvcc untouched. */
void pragma_refuse_near_miss(struct unit *unit, struct token *line, bool follows_directive);
void pragma_refuse_operators(struct unit *unit, const struct file *file);
