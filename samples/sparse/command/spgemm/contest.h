/* Every plan on one product. All are screened; each method's best then meets the others in a final. */
#pragma once
#include "command/spgemm/contender.h"

struct contest {
    struct factors factors;
    struct sparse_csr c;
    struct choice choice;
    struct contender *all;
    int count;
    struct contender *finalists[SPGEMM_METHOD_COUNT + 1]; /* the fastest first */
    int finalist_count;
    struct contender *chosen;  /* a finalist */
    const char *counters_note; /* why there are none; null if there are */
};

void contest_print(const struct contest *contest, bool shows_all);
