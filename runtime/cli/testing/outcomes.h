/* What became of each case of a `gputune run`: a size of a kernel, a sanitizer's pass, or the build. */
#pragma once
#include "core/list.h"
#include <stdbool.h>
#include <stdio.h>

enum verdict {
    VERDICT_PASSED,
    VERDICT_FAILED,
    VERDICT_SKIPPED,
    VERDICT_BROKEN, /* the case could not be run */
    VERDICT_BEGUN,  /* the program ended before it did */
};

struct outcome {
    enum verdict verdict;
    char *kernel, *name, *message;
    double seconds;
};
typedef LIST(struct outcome) outcome_list;

/* The texts are copied. */
void outcomes_add(outcome_list *outcomes, enum verdict verdict, const char *kernel, const char *name,
                  const char *message, double seconds);
/* Adds what a host program wrote to the file that its --records named, and removes the file. */
void outcomes_take_records(outcome_list *outcomes, const char *path);
/* Among those from `first` on. */
size_t outcomes_count(outcome_list outcomes, size_t first, enum verdict verdict);
/* Likewise, those that failed or could not be run. */
size_t outcomes_count_setbacks(outcome_list outcomes, size_t first);
void outcomes_free(outcome_list *outcomes);
