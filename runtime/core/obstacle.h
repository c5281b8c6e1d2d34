/* Why tuning could not go on. It is never a verdict on a variant. */
#pragma once
#include "core/phrase.h"
#include <stdbool.h>

enum obstacle_kind {
    OBSTACLE_NONE,
    OBSTACLE_INPUT,    /* this launch's data prove nothing; a later one's may */
    OBSTACLE_BUSY,     /* something else is in the way for now */
    OBSTACLE_TRIAL,    /* a trial in the program did what cannot be undone; the next run goes on without it */
    OBSTACLE_MACHINE,  /* will last for this run */
    OBSTACLE_COMPILER, /* likewise, but only for variants that have no code yet */
    OBSTACLE_PROGRAM,  /* will last until the code changes, and so is stored */
};

struct obstacle {
    enum obstacle_kind kind;
    struct phrase reason;
};

/* Keeps the first cause. Returns false, for a failing function to pass on. */
bool obstruct(struct obstacle *obstacle, enum obstacle_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool obstruct_no_memory(struct obstacle *obstacle);
