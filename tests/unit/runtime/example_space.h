/* TILE: 8, 16, 24 (compiled; the program has 16) by threads: 32, 64 by TYPE: float, float4 (compiled). */
#pragma once
#include "core/space.h"

static inline struct space example_space(void) {
    static const struct gputune_value tiles[] = {
        {GPUTUNE_NUMBER, 8, NULL}, {GPUTUNE_NUMBER, 16, NULL}, {GPUTUNE_NUMBER, 24, NULL}};
    static const struct gputune_value threads[] = {{GPUTUNE_NUMBER, 32, NULL}, {GPUTUNE_NUMBER, 64, NULL}};
    static const struct gputune_value types[] = {{GPUTUNE_IDENTIFIER, 0, "float"}, {GPUTUNE_IDENTIFIER, 0, "float4"}};
    static const struct gputune_value original[] = {
        {GPUTUNE_NUMBER, 16, NULL}, {GPUTUNE_ABSENT, 0, NULL}, {GPUTUNE_IDENTIFIER, 0, "float"}};
    static const struct gputune_param params[] = {
        {"TILE", tiles, 3, 1}, {"threads", threads, 2, 0}, {"TYPE", types, 2, 1}};
    return (struct space){params, 3, original};
}
