/* Where an entry's original and winner stand between the GPU's peaks of arithmetic and of DRAM bandwidth. */
#pragma once
#include <jansson.h>
#include <stdbool.h>

/* Of one measured launch, in FP32 or FP64. NaN if they were not counted. */
double floating_operations(const json_t *measured, bool is_double);

/* Null if the counters do not tell. Otherwise {"operation", "peak_operations_per_s", "peak_bytes_per_s", "points"},
 * where each point has "name" (original or winner), "operations", "bytes" and "time_us". An operation is "FP32 FLOP",
 * "FP64 FLOP" or, for a kernel that does little of either, "warp instruction". */
json_t *roofline_of(const json_t *entry);
