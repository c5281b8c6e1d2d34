#include "library/pause.h"

#include <stdatomic.h>

static atomic_long depth;
static atomic_bool counts;

void pause_begin(void) {
    depth++;
}

void pause_end(void) {
    for (long seen = depth; seen > 0 && !atomic_compare_exchange_weak(&depth, &seen, seen - 1);)
        continue;
}

void pause_for_counters(bool is_counting) {
    counts = is_counting;
}

bool pause_is_on(void) {
    return depth > 0 || counts;
}
