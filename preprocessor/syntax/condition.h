/* Evaluates #if as nvcc's host pass would on Linux, if no header out of gtpp's sight defined any of its macros. */
#pragma once
#include "syntax/unit.h"

/* Branches that begin before this one's conditional must have their `is_guessed` set. */
bool condition_guess(const struct branch *branch);
