#include "log/reading.h"

#include <math.h>

double reading_named(const json_t *measured, const char *name) {
    const json_t *value = json_object_get(json_object_get(measured, "counters"), name);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

double reading(const json_t *measured, enum metric metric) {
    return reading_named(measured, metric_names[metric]);
}

bool entry_has_winner(const json_t *entry) {
    const json_t *best = json_object_get(entry, "best");
    return json_number_value(json_object_get(best, "time_us")) > 0 &&
           !json_equal(best, json_object_get(entry, "original"));
}
