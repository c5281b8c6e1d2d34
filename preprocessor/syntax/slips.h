/* Mistakes in a directive that its grammar would report badly or not at all. Each function reports the first that it
 * finds, and returns whether there was one. */
#pragma once
#include "syntax/directive.h"

/* Stray characters, unpaired brackets, and code that has run into the line. */
bool slip_in_line(struct unit *unit, struct span clauses);
/* A clause that was meant to continue the directive above this statement. */
bool slip_below_directive(struct unit *unit, const struct statement *site);
/* An operator that lacks an operand at either end. The span may be empty. */
bool slip_in_expression(struct unit *unit, struct span expression);
/* A list or a range as other languages write it. */
bool slip_in_value(struct unit *unit, struct argument value);
