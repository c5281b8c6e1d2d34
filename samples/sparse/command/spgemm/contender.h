/* One plan for C = A B, and what has been measured of it. */
#pragma once
#include "command/samples.h"
#include "command/spgemm/factors.h"

enum { SPGEMM_ROUNDS = 11 };

enum spgemm_counter { TENSOR_FP64_OPERATIONS, TENSOR_FP16_OPERATIONS, BYTES_READ, BYTES_WRITTEN, SPGEMM_COUNTER_COUNT };

struct contender {
    struct spgemm_facts facts;
    char refusal[200]; /* empty if it ran */
    struct samples whole, unconverted, stages[SPGEMM_STAGE_COUNT];
    struct samples update; /* empty if the plan keeps no structure */
    bool has_counters;
    double counters[SPGEMM_COUNTER_COUNT];
};

extern const char *const stage_names[SPGEMM_STAGE_COUNT];

/* Returns null, and notes the refusal, if the plan does not suit the matrices or the memory. */
struct spgemm_product *contender_multiply(struct contender *contender, const struct factors *factors);
/* Adds samples, after a product that is not timed. */
void contender_time(struct contender *contender, const struct factors *factors, int times);
/* Returns null, or why there are no counters. */
const char *contender_count(struct contender *contender, const struct factors *factors);

double contender_time_us(const struct contender *contender);
double contender_gflops(const struct contender *contender, const struct factors *factors);
json_t *contender_json(const struct contender *contender, const struct factors *factors);
