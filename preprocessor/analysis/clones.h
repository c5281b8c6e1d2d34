#pragma once
#include "analysis/copy.h"

/* An item, still without code, that stands where a clone of the declaration does. */
struct plan_item clones_place(struct site *site, const struct declaration *declaration);
/* If the declaration is of a constant that a param names, declares its clone with the param's value. */
bool clones_copy_param(struct site *site, snippet *to, const struct node *node, const struct declaration *declaration);
