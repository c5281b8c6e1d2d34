/* The hardware counters that are read for the original and the finalists. */
#pragma once
#include "core/resources.h"
#include <jansson.h>

enum metric {
    METRIC_DRAM_READ,
    METRIC_DRAM_WRITTEN,
    METRIC_DRAM_USE,
    METRIC_L2_BYTES,
    METRIC_L2_HITS,
    METRIC_L2_MISSES,
    METRIC_LOAD_SECTORS,
    METRIC_LOAD_REQUESTS,
    METRIC_STORE_SECTORS,
    METRIC_STORE_REQUESTS,
    METRIC_OCCUPANCY,
    METRIC_BANK_CONFLICTS,
    METRIC_INSTRUCTIONS,
    METRIC_ACTIVE_LANES,
    METRIC_MEMORY_STALLS,
    METRIC_SHARED_STALLS,
    METRIC_BARRIER_STALLS,
    METRIC_ARITHMETIC_STALLS,
    METRIC_FMA_USE,
    METRIC_ALU_USE,
    METRIC_FP64_USE,
    METRIC_LOAD_STORE_USE,
    METRIC_TENSOR_USE,
    METRIC_SPECIAL_USE,
    METRIC_ISSUE_USE,
    METRIC_L1_USE,
    METRIC_L2_USE,
    METRIC_ACTIVE_SHARE,
    METRIC_SHARED_WAVEFRONTS,
    METRIC_LOCAL_LOAD_SECTORS,
    METRIC_LOCAL_STORE_SECTORS,
    METRIC_DEPENDENCY_STALLS,
    METRIC_DRAM_PEAK,
    METRIC_ISSUE_PEAK,
    METRIC_LOAD_EFFICIENCY, /* from here on, CUPTI counts by instrumenting the code */
    METRIC_STORE_EFFICIENCY,
    METRIC_FP32_OPERATIONS, /* and from here on, that slows arithmetic down about 80 times */
    METRIC_FP64_OPERATIONS,
    METRIC_FP32_FUSED,
    METRIC_FP64_FUSED,
    METRIC_FP32_PEAK,
    METRIC_FP64_PEAK,
    METRIC_COUNT,
};

/* As CUPTI and Nsight Compute name them, and so the log; then null. */
extern const char *const metric_names[METRIC_COUNT + 1];

/* Some of those, in the same form: from `first` up to, and without, `end`. */
struct metric_list {
    const char *names[METRIC_COUNT + 1];
};
struct metric_list metrics_between(enum metric first, enum metric end);

/* What is known of a launch without running it. These stand among its counters. */
#define STATIC_REGISTERS "static.registers"
#define STATIC_SHARED_BYTES "static.shared_bytes"
#define STATIC_LOCAL_BYTES "static.local_bytes"
#define STATIC_BLOCKS "static.blocks"
#define STATIC_THREADS "static.threads_per_block"

/* `shared_bytes` is the dynamic part. */
void metrics_add_static(json_t *counters, struct resources resources, size_t blocks, size_t threads,
                        size_t shared_bytes);

enum { LONGEST_METRIC_NAME = 160 };

/* Metrics that are read together, in a form that can be sent to the worker. */
struct metric_set {
    unsigned count;
    char names[METRIC_COUNT][LONGEST_METRIC_NAME];
};

/* `names` ends with null. */
struct metric_set metric_set_of(const char *const *names);
