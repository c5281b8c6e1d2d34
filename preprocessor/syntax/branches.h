/* Chooses the #if branches to parse, so that the brackets of all of them together can pair. */
#pragma once
#include "syntax/unit.h"

/* Sets `is_unparsed`, and takes the tokens of such branches out of the unit's code. */
void branches_choose(struct unit *unit);
