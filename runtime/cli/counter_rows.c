#include "cli/counter_rows.h"

#include "cli/page.h"
#include "log/reading.h"
#include <math.h>

#define METRIC(name) METRIC_##name, METRIC_COUNT, NULL
#define QUOTIENT(name, divisor) METRIC_##name, METRIC_##divisor, NULL
#define SHARE(name, rest) QUOTIENT(name, rest)
#define KEY(key) METRIC_COUNT, METRIC_COUNT, key

const struct counter_row counter_rows[] = {
    {"Launch", "blocks", FORM_WHOLE, KEY(STATIC_BLOCKS)},
    {"Launch", "threads per block", FORM_WHOLE, KEY(STATIC_THREADS)},
    {"Launch", "registers per thread", FORM_WHOLE, KEY(STATIC_REGISTERS)},
    {"Launch", "shared memory per block", FORM_BYTES, KEY(STATIC_SHARED_BYTES)},
    {"Launch", "local memory per thread", FORM_BYTES, KEY(STATIC_LOCAL_BYTES)},
    {"Launch", "occupancy", FORM_PERCENT, METRIC(OCCUPANCY)},
    {"Launch", "time that SMs have work", FORM_PERCENT, METRIC(ACTIVE_SHARE)},
    {"DRAM and L2", "DRAM read", FORM_BYTES, METRIC(DRAM_READ)},
    {"DRAM and L2", "DRAM written", FORM_BYTES, METRIC(DRAM_WRITTEN)},
    {"DRAM and L2", "DRAM bandwidth used", FORM_PERCENT, METRIC(DRAM_USE)},
    {"DRAM and L2", "L2 traffic", FORM_BYTES, METRIC(L2_BYTES)},
    {"DRAM and L2", "L2 hits", FORM_PERCENT, SHARE(L2_HITS, L2_MISSES)},
    {"DRAM and L2", "L2 bandwidth used", FORM_PERCENT, METRIC(L2_USE)},
    {"Loads and stores", "32-byte sectors per load", FORM_RATIO, QUOTIENT(LOAD_SECTORS, LOAD_REQUESTS)},
    {"Loads and stores", "32-byte sectors per store", FORM_RATIO, QUOTIENT(STORE_SECTORS, STORE_REQUESTS)},
    {"Loads and stores", "used of each loaded sector", FORM_PERCENT, METRIC(LOAD_EFFICIENCY)},
    {"Loads and stores", "used of each stored sector", FORM_PERCENT, METRIC(STORE_EFFICIENCY)},
    {"Loads and stores", "L1 and shared bandwidth used", FORM_PERCENT, METRIC(L1_USE)},
    {"Loads and stores", "shared memory wavefronts", FORM_COUNT, METRIC(SHARED_WAVEFRONTS)},
    {"Loads and stores", "bank conflicts", FORM_COUNT, METRIC(BANK_CONFLICTS)},
    {"Loads and stores", "local memory sectors loaded", FORM_COUNT, METRIC(LOCAL_LOAD_SECTORS)},
    {"Loads and stores", "local memory sectors stored", FORM_COUNT, METRIC(LOCAL_STORE_SECTORS)},
    {"Instructions", "warp instructions", FORM_COUNT, METRIC(INSTRUCTIONS)},
    {"Instructions", "active lanes of 32", FORM_RATIO, METRIC(ACTIVE_LANES)},
    {"Instructions", "FP32 thread instructions", FORM_COUNT, METRIC(FP32_OPERATIONS)},
    {"Instructions", "FP64 thread instructions", FORM_COUNT, METRIC(FP64_OPERATIONS)},
    {"Instructions", "issue slots used", FORM_PERCENT, METRIC(ISSUE_USE)},
    {"Stalls", "stalled on global memory", FORM_PERCENT, METRIC(MEMORY_STALLS)},
    {"Stalls", "stalled on shared memory", FORM_PERCENT, METRIC(SHARED_STALLS)},
    {"Stalls", "stalled at barriers", FORM_PERCENT, METRIC(BARRIER_STALLS)},
    {"Stalls", "stalled on arithmetic", FORM_PERCENT, METRIC(ARITHMETIC_STALLS)},
    {"Stalls", "stalled on earlier results", FORM_PERCENT, METRIC(DEPENDENCY_STALLS)},
    {"Pipes", "FMA pipe used", FORM_PERCENT, METRIC(FMA_USE)},
    {"Pipes", "integer and logic pipe used", FORM_PERCENT, METRIC(ALU_USE)},
    {"Pipes", "FP64 pipe used", FORM_PERCENT, METRIC(FP64_USE)},
    {"Pipes", "special function pipe used", FORM_PERCENT, METRIC(SPECIAL_USE)},
    {"Pipes", "load and store pipe used", FORM_PERCENT, METRIC(LOAD_STORE_USE)},
    {"Pipes", "Tensor Cores used", FORM_PERCENT, METRIC(TENSOR_USE)},
    {0},
};

const char *counter_name(const struct counter_row *row) {
    return row->key ?: metric_names[row->metric];
}

double counter_value(const struct counter_row *row, const json_t *measured) {
    double value = reading_named(measured, counter_name(row));
    if (row->other == METRIC_COUNT)
        return value;
    double other = reading(measured, row->other), divisor = row->form == FORM_PERCENT ? (value + other) / 100 : other;
    return divisor > 0 ? value / divisor : NAN;
}

struct phrase counter_text(const struct counter_row *row, double value) {
    if (isnan(value))
        return phrase_format("-");
    if (row->form == FORM_BYTES || row->form == FORM_COUNT)
        return amount_text(value, row->form == FORM_BYTES ? "B" : "");
    return phrase_format("%.*f%s", row->form == FORM_WHOLE ? 0 : 1, value, row->form == FORM_PERCENT ? "%" : "");
}

bool counter_tells(const struct counter_row *row, const json_t *entry) {
    return fabs(counter_value(row, json_object_get(entry, "original"))) > 0 ||
           fabs(counter_value(row, json_object_get(entry, "best"))) > 0;
}
