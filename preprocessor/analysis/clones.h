#pragma once
#include "analysis/copy.h"

/* An item, still without code, that stands where a clone of the declaration does. */
struct plan_item clones_place(struct site *site, const struct declaration *declaration);
