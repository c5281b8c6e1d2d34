/* For programs that check the sparse library through its headers, and exit 1 at the first fault. */
#pragma once
#include "sparse.h"
#include <stdio.h>
#include <stdlib.h>

static char situation[200];

#define EXPECT(condition) expect(condition, #condition, __LINE__)

static void expect(int holds, const char *condition, int line) {
    if (!holds) {
        printf("line %d: %s fails for %s; the last error was: %s\n", line, condition, situation, sparse_error());
        exit(1);
    }
}

static unsigned seed = 1;

static int draw(int limit) {
    seed = seed * 1664525U + 1013904223U;
    return (int)((seed >> 8) % limit);
}

static void expect_bad_input(enum sparse_status status) {
    EXPECT(status == SPARSE_BAD_INPUT);
    puts(sparse_error());
}
