/* A guess at the test that a kernel needs, from its parameters and its body. */
#pragma once
#include "testing/kernel.h"

/* The whole line, from '#pragma' on. */
const char *proposal_for(const struct unit *unit, const struct kernel *kernel);
