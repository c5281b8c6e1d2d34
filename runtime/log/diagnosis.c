/* A missing counter is NaN, with which every comparison is false, so a rule that lacks its evidence does not apply. */
#include "log/diagnosis.h"

#include "log/reading.h"
#include <math.h>

/* Nsight Compute, too, blames latency when no unit reaches 60% of its peak. */
static const double limiting_use = 0.6, plainly_limiting_use = 0.8;
/* Of the time or the traffic, from which waste is named. */
static const double large_share = 0.3;
static const double low_occupancy = 0.4, few_lanes = 20, low_efficiency_percent = 55;
enum { SECTORS_IN_A_WAVEFRONT = 4, SCHEDULERS = 4 };

static bool is_memory(enum unit unit) {
    return unit <= UNIT_LOAD_STORE;
}

/* The pipes and issue are counted over the cycles in which their multiprocessor has work. */
static struct profile profile_of(const json_t *measured) {
    struct profile profile = profile_unknown();
    double active = reading(measured, METRIC_ACTIVE_SHARE) / 100;
    profile_read(&profile, json_object_get(measured, "counters"));
    for (enum unit unit = UNIT_LOAD_STORE; active > 0 && active < 1 && unit < UNIT_COUNT; unit++)
        if (unit != UNIT_TENSOR)
            profile.use[unit] *= (float)active;
    return profile;
}

/* All that DRAM gives passes through L2, and all that a pipe does is issued, so in a near tie those two are not to
 * blame. UNIT_COUNT if none was counted. */
static enum unit busiest_of(const struct profile *profile) {
    enum unit busiest = UNIT_COUNT;
    double highest = -1;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        double weighted = profile->use[unit] * (unit == UNIT_L2 || unit == UNIT_ISSUE ? 0.85 : 1);
        if (weighted > highest) {
            highest = weighted;
            busiest = unit;
        }
    }
    return busiest;
}

static double local_sectors(const json_t *measured) {
    return reading(measured, METRIC_LOCAL_LOAD_SECTORS) + reading(measured, METRIC_LOCAL_STORE_SECTORS);
}

static double all_sectors(const json_t *measured) {
    return reading(measured, METRIC_LOAD_SECTORS) + reading(measured, METRIC_STORE_SECTORS) +
           fmax(local_sectors(measured), 0) +
           SECTORS_IN_A_WAVEFRONT * fmax(reading(measured, METRIC_SHARED_WAVEFRONTS), 0);
}

double local_traffic_share(const json_t *measured) {
    return local_sectors(measured) / all_sectors(measured);
}

/* A conflict holds its multiprocessor's shared memory for one cycle. */
static double conflict_time_share(const json_t *measured) {
    double time_s = 1e-6 * field_number(measured, "time_us");
    double cycles = time_s * reading(measured, METRIC_ISSUE_PEAK) / SCHEDULERS;
    return cycles > 0 ? reading(measured, METRIC_BANK_CONFLICTS) / cycles : NAN;
}

/* A warp whose threads all read one word uses little of its sector, yet could not ask for less. */
static double wasted_share(const json_t *measured, enum metric sectors, enum metric requests, enum metric efficiency) {
    double per_request = reading(measured, sectors) / reading(measured, requests);
    double percent = reading(measured, efficiency);
    if (isnan(percent))
        percent = 100 * 16 / per_request; /* at the most, with the widest loads */
    return percent <= low_efficiency_percent && per_request > SECTORS_IN_A_WAVEFRONT
               ? reading(measured, sectors) * (1 - percent / 100) / all_sectors(measured)
               : 0;
}

static enum limit memory_waste(const json_t *measured) {
    double loads = wasted_share(measured, METRIC_LOAD_SECTORS, METRIC_LOAD_REQUESTS, METRIC_LOAD_EFFICIENCY),
           stores = wasted_share(measured, METRIC_STORE_SECTORS, METRIC_STORE_REQUESTS, METRIC_STORE_EFFICIENCY);
    if (local_traffic_share(measured) >= large_share)
        return LIMIT_SPILLS;
    if (loads + stores >= large_share)
        return loads >= stores ? LIMIT_UNCOALESCED_LOADS : LIMIT_UNCOALESCED_STORES;
    return LIMIT_UNKNOWN;
}

static enum limit waste(const json_t *measured, enum unit busiest, double use) {
    bool is_shared_unit = busiest == UNIT_L1 || busiest == UNIT_LOAD_STORE;
    bool waits_for_memory = reading(measured, METRIC_MEMORY_STALLS) >= 100 * large_share;
    if (conflict_time_share(measured) >= large_share && (is_shared_unit || use < plainly_limiting_use))
        return LIMIT_CONFLICTS;
    if (is_memory(busiest) || (waits_for_memory && use < limiting_use))
        return memory_waste(measured);
    return reading(measured, METRIC_ACTIVE_LANES) <= few_lanes ? LIMIT_DIVERGENCE : LIMIT_UNKNOWN;
}

static enum limit limit_of(const json_t *measured, const struct profile *profile, enum unit busiest) {
    double use = profile->use[busiest];
    bool has_few_warps = profile->quantities[QUANTITY_OCCUPANCY] < low_occupancy;
    if (reading(measured, METRIC_ACTIVE_SHARE) < 50 && use < limiting_use)
        return LIMIT_IDLE_MULTIPROCESSORS;
    enum limit wasted = waste(measured, busiest, use);
    if (wasted)
        return wasted;
    if (has_few_warps && use < plainly_limiting_use && reading(measured, METRIC_MEMORY_STALLS) > 50)
        return LIMIT_FEW_WARPS;
    if (use >= limiting_use)
        return LIMIT_UNIT;
    /* That no unit is busy shows only if both memory and arithmetic were counted. */
    if (isnan(profile->use[UNIT_DRAM]) || (isnan(profile->use[UNIT_ISSUE]) && isnan(profile->use[UNIT_FMA])))
        return LIMIT_UNKNOWN;
    return has_few_warps ? LIMIT_FEW_WARPS : LIMIT_LATENCY;
}

struct diagnosis diagnose(const json_t *measured) {
    static const char *const names[] = {
        [LIMIT_UNKNOWN] = "",
        [LIMIT_SPILLS] = "spills to local memory",
        [LIMIT_CONFLICTS] = "shared-memory bank conflicts",
        [LIMIT_UNCOALESCED_LOADS] = "uncoalesced loads",
        [LIMIT_UNCOALESCED_STORES] = "uncoalesced stores",
        [LIMIT_DIVERGENCE] = "divergence",
        [LIMIT_IDLE_MULTIPROCESSORS] = "low occupancy, with multiprocessors idle",
        [LIMIT_FEW_WARPS] = "low occupancy",
        [LIMIT_LATENCY] = "latency",
    };
    struct diagnosis diagnosis = {.profile = profile_of(measured)};
    diagnosis.busiest = busiest_of(&diagnosis.profile);
    if (diagnosis.busiest != UNIT_COUNT)
        diagnosis.limit = limit_of(measured, &diagnosis.profile, diagnosis.busiest);
    diagnosis.name = diagnosis.limit == LIMIT_UNIT ? unit_name(diagnosis.busiest) : names[diagnosis.limit];
    return diagnosis;
}
