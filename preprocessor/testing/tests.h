/* The tests of a unit's own file, once the unit has been analysed. Errors go to the unit's diagnostics. */
#pragma once
#include "testing/test.h"

test_list tests_read(struct unit *unit);
bool tests_have_tuning(test_list tests);
/* Null if it defines none. */
const struct declaration *unit_main(const struct unit *unit);
/* Those that `gputune run` is to run: the named kernel's, or with null all, and then no kernel may lack one. */
test_list tests_choose(struct unit *unit, test_list tests, const char *kernel);
