#include "cli/roofline.h"

#include "core/list.h"
#include "log/reading.h"

static const struct operation {
    const char *name;
    enum metric count, fused, peak; /* all in instructions; a fused multiply-add is two operations */
} floating[] = {{"FP32 FLOP", METRIC_FP32_OPERATIONS, METRIC_FP32_FUSED, METRIC_FP32_PEAK},
                {"FP64 FLOP", METRIC_FP64_OPERATIONS, METRIC_FP64_FUSED, METRIC_FP64_PEAK}},
  instruction = {"warp instruction", METRIC_INSTRUCTIONS, METRIC_COUNT, METRIC_ISSUE_PEAK};

/* A few floating-point operations among integer work say nothing of a kernel's place. */
static const double least_floating_share = 0.01;

double floating_operations(const json_t *measured, bool is_double) {
    return reading(measured, floating[is_double].count) + reading(measured, floating[is_double].fused);
}

static double least_seconds(const json_t *measured, const struct operation *operation) {
    return reading(measured, operation->count) / reading(measured, operation->peak);
}

static const struct operation *main_operation(const json_t *measured) {
    const struct operation *chosen = &instruction;
    double longest_s = least_floating_share * least_seconds(measured, &instruction);
    for (const struct operation *operation = floating; operation < floating + COUNT_OF(floating); operation++) {
        if (least_seconds(measured, operation) > longest_s) {
            longest_s = least_seconds(measured, operation);
            chosen = operation;
        }
    }
    return chosen;
}

static void add_point(json_t *points, const char *name, const json_t *measured, const struct operation *operation) {
    double operations = operation == &instruction ? reading(measured, operation->count)
                                                  : floating_operations(measured, operation == &floating[1]);
    double time_us = field_number(measured, "time_us");
    double bytes = reading(measured, METRIC_DRAM_READ) + reading(measured, METRIC_DRAM_WRITTEN);
    if (operations > 0 && bytes >= 0 && time_us > 0)
        json_array_append_new(points, json_pack("{ss sf sf sf}", "name", name, "operations", operations, "bytes", bytes,
                                                "time_us", time_us));
}

json_t *roofline_of(const json_t *entry) {
    const json_t *original = json_object_get(entry, "original");
    const struct operation *operation = main_operation(original);
    double operations_per_s = (operation == &instruction ? 1 : 2) * reading(original, operation->peak);
    double bytes_per_s = reading(original, METRIC_DRAM_PEAK);
    json_t *points = json_array();
    add_point(points, "original", original, operation);
    if (entry_has_winner(entry))
        add_point(points, "winner", json_object_get(entry, "best"), operation);
    if (operations_per_s > 0 && bytes_per_s > 0 && json_array_size(points))
        return json_pack("{ss sf sf so}", "operation", operation->name, "peak_operations_per_s", operations_per_s,
                         "peak_bytes_per_s", bytes_per_s, "points", points);
    json_decref(points);
    return NULL;
}
