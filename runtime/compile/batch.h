/* A batch of variants as source files for nvcc, and what nvcc then says of each. */
#pragma once
#include "compile/workshop.h"

enum { LARGEST_BATCH = 8 };

struct batch {
    size_t points[LARGEST_BATCH], count;
    bool is_lean;
};

bool batch_write(const struct batch *batch, const struct workshop *workshop, const char *folder);

/* The first error in nvcc's messages that names the suffix, without it; an empty suffix finds any. */
bool messages_find_error(const char *messages, const char *suffix, struct phrase *error);
/* Whether the lean source's want of headers cannot have caused it. */
bool error_is_of_variant(const char *error);
bool messages_tell_of_full_disk(const char *messages);
bool messages_tell_of_killing(const char *messages);
