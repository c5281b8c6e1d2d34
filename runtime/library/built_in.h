/* The decisions that gtpp has built into the program from a file. */
#pragma once
#include "library/decide.h"
#include "store/store.h"

/* Call once the store and the tuner have had their say in the record. Puts a built-in winner in its place, or notes
 * why there is none. */
void built_in_apply(const struct visit *visit, const struct store_keys *keys, const struct obstacle *obstacle,
                    struct record *record);
