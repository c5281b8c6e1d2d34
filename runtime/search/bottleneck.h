/* What a variant's counters say about the GPU's units: how busy each was, and whether it could do more. */
#pragma once
#include <jansson.h>
#include <stdbool.h>

enum unit {
    UNIT_DRAM,
    UNIT_L2,
    UNIT_L1,
    UNIT_LOAD_STORE,
    UNIT_FMA,
    UNIT_ALU,
    UNIT_FP64,
    UNIT_SPECIAL,
    UNIT_TENSOR,
    UNIT_ISSUE,
    UNIT_COUNT,
};

enum quantity {
    QUANTITY_THREADS,
    QUANTITY_BLOCKS,
    QUANTITY_REGISTERS,
    QUANTITY_OCCUPANCY,
    QUANTITY_DRAM_READ,
    QUANTITY_DRAM_WRITTEN,
    QUANTITY_COUNT,
};

/* The counters that the search understands, under whichever of their names. NaN stands for one that is not known. */
struct profile {
    float use[UNIT_COUNT]; /* as a share of the unit's peak */
    float quantities[QUANTITY_COUNT];
};

/* The CUPTI metrics that are worth reading during a search, the most useful first, and then null. */
extern const char *const steering_metrics[];

struct profile profile_unknown(void);
/* Adds what `counters`, which may be null, tell. */
void profile_read(struct profile *profile, const json_t *counters);

const char *unit_name(enum unit unit);
/* Whether the unit is as busy as real kernels can make it. */
bool unit_is_saturated(const struct profile *profile, enum unit unit);
