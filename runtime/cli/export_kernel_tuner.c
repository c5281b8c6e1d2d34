/* A table as a cache of Kernel Tuner 1.4, which can resume from it or simulate on it. */
#include "cli/export.h"

#include "cli/commands.h"
#include "cli/page.h"
#include "log/log.h"
#include "log/reading.h"
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* It has no word for a wrong result or a timeout, and neither may win. */
static const char *const errors[STATUS_COUNT] = {
    [STATUS_WRONG] = "RuntimeFailedConfig",
    [STATUS_CRASHED] = "RuntimeFailedConfig",
    [STATUS_TIMEOUT] = "RuntimeFailedConfig",
    [STATUS_INFEASIBLE] = "InvalidConfig",
    [STATUS_COMPILE_ERROR] = "CompilationFailedConfig",
};

/* The keys that share an entry with the params, and the names that it forbids. */
static bool is_reserved(const char *name) {
    static const char *const reserved[] = {"time",           "times",         "timestamp",      "compile_time",
                                           "benchmark_time", "strategy_time", "framework_time", "verification_time",
                                           "__error__",      "grid_size_x",   "grid_size_y",    "grid_size_z"};
    for (size_t index = 0; index < COUNT_OF(reserved); index++)
        if (!strcmp(name, reserved[index]))
            return true;
    return false;
}

/* The params' names in the cache, in order. */
static json_t *keys_of(json_t *params) {
    json_t *keys = json_array(), *values;
    const char *name;
    json_object_foreach (params, name, values) {
        struct phrase other = phrase_format("%s_", name);
        while (json_object_get(params, other.text) && strlen(other.text) < sizeof other.text - 1)
            phrase_add(&other, "_");
        if (is_reserved(name))
            export_note("Kernel Tuner reserves the name '%s', so that param is '%s' here", name, other.text);
        json_array_append_new(keys, json_string(is_reserved(name) ? other.text : name));
    }
    return keys;
}

static json_t *renamed(json_t *by_param, const json_t *keys) {
    json_t *by_key = json_object(), *value;
    const char *name;
    size_t index = 0;
    json_object_foreach (by_param, name, value)
        json_object_set(by_key, json_string_value(json_array_get(keys, index++)), value);
    return by_key;
}

/* Null if a value would be misread: it takes its errors' names for errors, wherever they stand. */
static json_t *cache_key(json_t *config) {
    json_t *key = NULL, *value;
    const char *name;
    json_object_foreach (config, name, value) {
        struct phrase number = phrase_format("%lld", (long long)json_integer_value(value));
        const char *text = json_string_value(value) ?: number.text;
        bool is_misread = strchr(text, ',') || !strcmp(text, "ErrorConfig");
        for (enum status status = STATUS_OK; status < STATUS_COUNT; status++)
            is_misread |= errors[status] && !strcmp(text, errors[status]);
        json_t *longer = is_misread ? NULL : json_sprintf("%s%s%s", json_string_value(key) ?: "", key ? "," : "", text);
        json_decref(key);
        if (!(key = longer))
            break;
    }
    return key;
}

/* Older versions look for the error under "time". Only a real can be the best, so counters are reals too. */
static json_t *entry_of(const struct export_row *row, const json_t *keys) {
    json_t *entry = renamed(row->config, keys), *value;
    const char *name, *error = errors[row->status];
    json_object_update_new(entry, error ? json_pack("{ss ss}", "time", error, "__error__", error)
                                        : json_pack("{sf s[f]}", "time", row->time_ms, "times", row->time_ms));
    export_add_timestamp(entry, row);
    json_object_foreach (row->counters, name, value)
        if (json_is_number(value) && !is_reserved(name) && !json_object_get(entry, name))
            json_object_set_new(entry, name, json_real(json_number_value(value)));
    return entry;
}

static bool fill_cache(json_t *cache, const struct export_table *table, const json_t *keys) {
    LIST_EACH (row, table->rows) {
        if (!export_row_has_verdict(row))
            continue;
        json_t *key = cache_key(row->config);
        struct phrase label = config_label(row->config);
        page_disarm(label.text);
        if (!key)
            return command_fail(false, "Kernel Tuner would misread a value of %s; --t4 can hold it", label.text);
        json_object_set_new(cache, json_string_value(key), entry_of(row, keys));
        json_decref(key);
    }
    return true;
}

/* Returns the text after the size, or null. Axes that are left out are 1. */
static const char *read_axes(const char *text, long long axes[3], size_t *count) {
    axes[0] = axes[1] = axes[2] = 1;
    for (size_t axis = 0; text && axis < 3 && isdigit((unsigned char)*text); text++) {
        char *end;
        axes[axis++] = strtoll(text, &end, 10);
        if (axes[axis - 1] < 1 || axes[axis - 1] == LLONG_MAX)
            return NULL;
        *count = axis > *count ? axis : *count;
        if ((*end != 'x' && *end != ',') || !isdigit((unsigned char)end[1]))
            return end;
        text = end;
    }
    return NULL;
}

static json_t *axes_to_json(const long long axes[3], size_t count) {
    json_t *size = json_array();
    for (size_t axis = 0; axis < count; axis++)
        json_array_append_new(size, json_integer(axes[axis]));
    return size;
}

json_t *export_parse_size(const char *text) {
    long long axes[3];
    size_t count = 0;
    const char *rest = read_axes(text, axes, &count);
    return rest && !*rest ? axes_to_json(axes, count) : NULL;
}

/* Kernel Tuner divides the problem's size by the block to get the grid. Null for a shape without them. */
static json_t *threads_of(const char *shape) {
    const char *grid = strstr(shape, "grid "), *block = strstr(shape, ", block ");
    long long blocks[3] = {0}, threads[3] = {0};
    size_t count = 0;
    if (!grid || !block || !read_axes(grid + strlen("grid "), blocks, &count) ||
        !read_axes(block + strlen(", block "), threads, &count))
        return NULL;
    for (size_t axis = 0; axis < count; axis++)
        if (__builtin_mul_overflow(threads[axis], blocks[axis], &threads[axis]))
            return NULL;
    return axes_to_json(threads, count);
}

/* A replay's shape is the size in its file's name. */
static json_t *problem_size_of(const struct export_table *table) {
    const char *shape = field_text(table->entry, "shape");
    return export_parse_size(table->problem_size ?: shape) ?: threads_of(shape) ?: json_pack("[i]", 1);
}

/* To resume, Kernel Tuner cuts "}\n}" off the file and appends. So "cache" is last, not empty, and indented. */
bool export_kernel_tuner(FILE *out, const void *context) {
    const struct export_table *table = context;
    json_t *keys = keys_of(table->params), *cache = json_object();
    json_t *document =
        json_pack("{ss ss so so so s[s] so so}", "device_name", field_text(table->entry, "device"), "kernel_name",
                  field_text(table->entry, "name"), "problem_size", problem_size_of(table), "tune_params_keys", keys,
                  "tune_params", renamed(table->params, keys), "objective", export_objective(table), "gputune",
                  export_table_origin(table), "cache", cache);
    bool is_whole = document ? export_table_has_verdicts(table) && fill_cache(cache, table, keys)
                             : command_fail(false, "out of memory");
    if (is_whole)
        json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(LOG_DIGITS));
    json_decref(document);
    return is_whole;
}
