/* The code that goes after a declaration: its clone, or a kernel's host twin. */
#pragma once
#include "emit/render.h"

#define TWIN_SUFFIX "_gputune_twin"

void item_emit(struct rendering rendering, const struct plan_item *item);
