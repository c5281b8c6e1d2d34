/* Reading one element of a known type from memory of any alignment. */
#pragma once
#include "gputune/abi.h"
#include <stdbool.h>
#include <stdint.h>

/* Memory of unknown type counts as bytes. */
size_t element_size(enum gputune_type type);
bool element_is_floating(enum gputune_type type);
bool element_is_signed(enum gputune_type type);

uint64_t element_bits(enum gputune_type type, const void *elements, size_t index);
long long element_integer(enum gputune_type type, uint64_t bits);
double element_real(enum gputune_type type, uint64_t bits);
