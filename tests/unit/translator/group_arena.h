/* One arena for all the tests of a program: give these to cmocka as the group's setup and teardown. */
#pragma once
#include "base/arena.h"

static struct arena *arena;

static int open_arena(void **state) {
    *state = arena = arena_create();
    return 0;
}

static int close_arena(void **state) {
    arena_destroy(*state);
    return 0;
}
