/* Counts the kinds of instruction in a kernel's machine code, for sm_70 and later. */
#pragma once
#include "core/traits.h"

void mix_count(const unsigned char *code, size_t size, struct traits *traits);
