/* Asks the program all that tuning would, and writes the answers to a capture's file. */
#pragma once
#include "runners/reference.h"
#include "runners/variant.h"

struct saving {
    const struct meeting *meeting;
    struct shape_keys keys;
    const char *path;
    double most_bytes;
};

/* It costs little, so it comes before memory is copied. */
bool saving_is_possible(const struct saving *saving, struct obstacle *obstacle);
/* The reference is zeroed if the site has none. */
bool saving_write(const struct saving *saving, const struct capture *capture, const struct reference *reference,
                  struct obstacle *obstacle);
