/* What limits one launch, from its counters. Waste comes first: a unit that is busy with repeats, spills or unused
 * bytes is only the symptom. Then a unit near its peak, and failing that the reason why none is busy. */
#pragma once
#include "search/bottleneck.h"

enum limit {
    LIMIT_UNKNOWN,
    LIMIT_SPILLS,
    LIMIT_CONFLICTS,
    LIMIT_UNCOALESCED_LOADS,
    LIMIT_UNCOALESCED_STORES,
    LIMIT_DIVERGENCE,
    LIMIT_UNIT, /* the busiest */
    LIMIT_IDLE_MULTIPROCESSORS,
    LIMIT_FEW_WARPS,
    LIMIT_LATENCY,
};

struct diagnosis {
    enum limit limit;
    const char *name; /* a few words; empty if unknown */
    enum unit busiest;
    struct profile profile; /* with each use as a share of the whole GPU's peak, over the whole launch */
};

/* `measured` is as the log has it, with `time_us` and `counters`. */
struct diagnosis diagnose(const json_t *measured);

/* The share of all sectors that pass through L1, or their equal in shared memory, that are local memory's. */
double local_traffic_share(const json_t *measured);
