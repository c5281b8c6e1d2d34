/* Every plan on one matrix. All are screened; each format's best then meets the others in a final. */
#pragma once
#include "command/entrant.h"

struct comparison {
    struct bench bench;
    struct choice choice;
    struct entrant *all;
    int count;
    struct entrant *finalists[SPARSE_FORMAT_COUNT + 2]; /* the fastest first */
    int finalist_count;
    struct entrant *chosen, *baseline;   /* both are finalists */
    const struct entrant *best_cusparse; /* null if none ran */
    bool has_starved_cusparse;           /* so its best may be missing */
    const char *counters_note;           /* why there are none; null if there are */
};

void comparison_print(const struct comparison *comparison, bool shows_all);
