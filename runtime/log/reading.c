#include "log/reading.h"

#include <math.h>
#include <string.h>

const char *field_text(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name)) ?: "";
}

double field_number(const json_t *object, const char *name) {
    return json_number_value(json_object_get(object, name));
}

double entry_time_us(const json_t *entry, const char *role) {
    return field_number(json_object_get(entry, role), "time_us");
}

json_t *entry_best_config(const json_t *entry) {
    return json_object_get(json_object_get(entry, "best"), "config");
}

double reading_named(const json_t *measured, const char *name) {
    const json_t *value = json_object_get(json_object_get(measured, "counters"), name);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

double reading(const json_t *measured, enum metric metric) {
    return reading_named(measured, metric_names[metric]);
}

bool entry_has_winner(const json_t *entry) {
    const json_t *best = json_object_get(entry, "best");
    return (field_number(best, "time_us") > 0 || entry_is_built_in(entry)) &&
           !json_equal(best, json_object_get(entry, "original"));
}

bool entry_is_built_in(const json_t *entry) {
    return json_is_true(json_object_get(entry, "built_in"));
}

bool entry_was_predicted(const json_t *entry) {
    return json_is_true(json_object_get(entry, "was_predicted"));
}
