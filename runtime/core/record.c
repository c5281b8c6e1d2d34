#include "core/record.h"

#include <stdlib.h>
#include <string.h>

static const char *const status_names[STATUS_COUNT] = {
    "ok", "wrong", "crashed", "timeout", "infeasible", "compile_error", "duplicate", "skipped",
};

const char *status_name(enum status status) {
    return status_names[status];
}

enum status status_named(const char *name) {
    enum status status = STATUS_OK;
    while (status < STATUS_SKIPPED && (!name || strcmp(name, status_names[status]) != 0))
        status++;
    return status;
}

bool status_is_failure(enum status status) {
    return status == STATUS_WRONG || status == STATUS_CRASHED || status == STATUS_TIMEOUT;
}

void result_set(struct result *result, enum status status, const char *detail) {
    json_decref(result->detail);
    result->detail = detail && *detail ? json_from_bytes(detail) : NULL;
    result->status = status;
    result->is_unsaved = true;
    result->was_put_off = status == STATUS_SKIPPED;
    if (status != STATUS_OK)
        result->time_us = 0;
}

struct record record_create(struct space space) {
    return (struct record){
        .space = space, .original = {.point = POINT_ORIGINAL}, .winner = POINT_ORIGINAL, .is_complete = true};
}

static void result_destroy(struct result *result) {
    json_decref(result->detail);
    json_decref(result->counters);
}

bool record_is_newly_decided(const struct record *record) {
    return record->decision == DECISION_TUNED || record->decision == DECISION_PREDICTED;
}

void record_destroy(struct record *record) {
    result_destroy(&record->original);
    LIST_EACH (result, record->results)
        result_destroy(result);
    free(record->results.items);
    index_clear(&record->by_point);
}

struct result *record_find(const struct record *record, size_t point) {
    size_t position;
    if (point == POINT_ORIGINAL)
        return (struct result *)&record->original;
    return index_find(&record->by_point, point, &position) ? &record->results.items[position] : NULL;
}

size_t record_fastest(const struct record *record) {
    const struct result *fastest = &record->original;
    LIST_EACH (result, record->results) {
        bool is_ahead = result->time_us < fastest->time_us ||
                        (result->time_us == fastest->time_us && result->point < fastest->point);
        if (result->status == STATUS_OK && !result->is_original && result->time_us > 0 && is_ahead)
            fastest = result;
    }
    return fastest->point;
}

struct result *record_add(struct record *record, size_t point) {
    struct result *result = record_find(record, point);
    if (result || point == POINT_ORIGINAL)
        return result;
    result = LIST_ADD(record->results);
    if (!result)
        return NULL;
    if (!index_set(&record->by_point, point, record->results.count - 1)) {
        record->results.count--;
        return NULL;
    }
    *result = (struct result){.point = point, .status = STATUS_SKIPPED};
    return result;
}
