/* One plan, and what has been measured of it. */
#pragma once
#include "command/bench.h"
#include "command/samples.h"

enum { ROUNDS = MOST_SAMPLES };

enum counter { DRAM_READ, DRAM_WRITTEN, LOAD_SECTORS, LOAD_REQUESTS, L2_HITS, OCCUPANCY, ACTIVE_LANES, COUNTER_COUNT };

struct entrant {
    struct sparse_product_facts facts;
    struct sparse_product *product; /* while it is being measured */
    char refusal[160];              /* empty if it ran */
    bool lacks_memory;
    int products_per_sample;
    struct samples samples;
    bool has_counters;
    double counters[COUNTER_COUNT]; /* of one product */
};

/* Converts and checks. Returns false, with the refusal, if the plan does not suit the matrix or the memory. */
bool entrant_enter(struct entrant *entrant, const struct bench *bench);
void entrant_leave(struct entrant *entrant);
/* In turns, so that a drift of the GPU's clock falls on all alike. */
void entrants_time(struct entrant *const *entrants, int count, const struct bench *bench, int rounds);
/* Returns null, or why there are no counters. */
const char *entrant_count(struct entrant *entrant, const struct bench *bench);

double entrant_time_us(const struct entrant *entrant);
double entrant_gflops(const struct entrant *entrant, const struct bench *bench);
bool entrants_differ(const struct entrant *first, const struct entrant *second);
/* How many products repay its conversion. Infinite unless it is ahead of the untuned plan beyond the noise. */
double entrant_repaid_after(const struct entrant *entrant, const struct entrant *baseline);

json_t *entrant_json(const struct entrant *entrant, const struct bench *bench, const struct entrant *baseline);
bool plans_equal(struct sparse_plan first, struct sparse_plan second);
