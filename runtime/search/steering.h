/* Turns the counters of the variants tried into hints about the others. */
#pragma once
#include "search/history.h"
#include "search/law.h"

/* What is predicted of a variant, in logarithms. */
enum forecast {
    FORECAST_THREADS, /* per block */
    FORECAST_GRID,    /* threads in all */
    FORECAST_REGISTERS,
    FORECAST_BUSY, /* the time that the busiest unit needs, which no variant can beat */
    FORECAST_COUNT,
};

struct steering {
    bool is_active; /* some variant had counters */
    struct law threads, blocks, registers, busy[UNIT_COUNT];
    bool favours_coarsening; /* more work for each thread */
    float forecasts_of_best[FORECAST_COUNT];
};

/* How much a difference in a forecast is expected to matter. */
float steering_weight(enum forecast forecast);

/* `ranked` are measured variants, from the best down. */
void steering_fit(struct steering *steering, const struct space *space, const struct attempt *ranked, size_t count);
/* As features_locate, with a coordinate for each forecast. The steering must be active. */
float steering_locate(const struct steering *steering, const struct space *space, size_t point, float *coordinates);
