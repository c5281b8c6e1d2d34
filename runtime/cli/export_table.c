/* From an entry of a log, whose fields may be missing or of any type, to rows that the formats can trust. */
#include "cli/export.h"

#include "cli/commands.h"
#include "cli/page.h"
#include "log/reading.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static bool is_value(const json_t *value) {
    return json_is_integer(value) || json_string_length(value);
}

/* A macro that has identifiers among its values is logged as text in the original, even if that is "16". */
static json_t *plain_value(json_t *value) {
    long long number = strtoll(json_string_value(value) ?: "", NULL, 10);
    if (json_is_string(value) && !strcmp(json_string_value(value), phrase_format("%lld", number).text))
        return json_integer(number);
    return is_value(value) ? json_incref(value) : json_null();
}

static void add_value(json_t *values, json_t *value) {
    for (size_t index = 0; index < json_array_size(values); index++)
        if (json_equal(json_array_get(values, index), value))
            return;
    json_array_append(values, value);
}

/* Older logs declare none; then the first variant gives the names, and the rows add the values. */
static json_t *declared_params(const json_t *entry) {
    json_t *params = json_object(), *declared = json_object_get(entry, "params"), *values, *value;
    const char *name;
    size_t index;
    if (!json_object_size(declared))
        declared = json_object_get(json_array_get(json_object_get(entry, "variants"), 0), "config");
    json_object_foreach (declared, name, values) {
        json_object_set_new(params, name, json_array());
        json_array_foreach (values, index, value)
            if (is_value(value))
                json_array_append_new(json_object_get(params, name), plain_value(value));
    }
    return params;
}

static struct export_row row_of(const struct export_table *table, const json_t *measured, enum status status) {
    struct export_row row = {.config = json_object(), .status = status, .detail = field_text(measured, "detail")};
    const char *name;
    json_t *values;
    json_object_foreach (table->params, name, values)
        json_object_set_new(row.config, name, plain_value(json_object_get(json_object_get(measured, "config"), name)));
    if (status == STATUS_OK && field_number(measured, "time_us") / 1000 > 0) {
        row.time_ms = field_number(measured, "time_us") / 1000;
        row.counters = json_object_get(measured, "counters");
    } else if (status == STATUS_OK) {
        row.status = STATUS_SKIPPED; /* the same launch as an original that was never timed */
    }
    return row;
}

/* Returns what is wrong with the config, or null. `seen` has the earlier ones. */
static const char *enter_config(struct export_table *table, json_t *config, json_t *seen) {
    const char *name;
    json_t *value;
    json_object_foreach (config, name, value) {
        if (!*name || json_is_null(value))
            return "lacks an integer or an identifier for some param";
        add_value(json_object_get(table->params, name), value);
    }
    char *key = json_dumps(config, JSON_COMPACT);
    bool is_new = key && !json_object_get(seen, key) && json_object_set_new(seen, key, json_true()) == 0;
    free(key);
    return is_new ? NULL : "repeats an earlier one's config";
}

static bool add_variant(struct export_table *table, size_t index, json_t *seen) {
    const json_t *variant = json_array_get(json_object_get(table->entry, "variants"), index);
    struct export_row *row = LIST_ADD(table->rows);
    if (!row)
        return command_fail(false, "out of memory");
    *row = row_of(table, variant, status_named(field_text(variant, "status")));
    row->tried_at_s = json_number_value(json_array_get(json_object_get(table->entry, "tried_at_s"), index));
    size_t size = json_object_size(json_object_get(variant, "config"));
    const char *fault = size && size == json_object_size(table->params) ? enter_config(table, row->config, seen)
                                                                        : "has no config with the site's params";
    return !fault || command_fail(false, "the log is damaged: variant %zu %s", index + 1, fault);
}

/* A point with the original's values may be another launch, or have been timed by itself. So the time must agree too.
 */
static struct export_row *find_row(const struct export_table *table, const char *field) {
    struct export_row wanted = row_of(table, json_object_get(table->entry, field), STATUS_OK), *found = NULL;
    LIST_EACH (row, table->rows)
        if (row->status == STATUS_OK && row->time_ms == wanted.time_ms && json_equal(row->config, wanted.config))
            found = row;
    json_decref(wanted.config);
    return found;
}

static void give_roles(struct export_table *table) {
    const json_t *measured = json_object_get(table->entry, "original");
    struct export_row *original = find_row(table, "original");
    if (!original && field_number(measured, "time_us") / 1000 > 0) {
        original = &table->baseline;
        *original = row_of(table, measured, STATUS_OK);
    }
    struct export_row *winner = entry_has_winner(table->entry) ? find_row(table, "best") : original;
    if (original)
        original->is_original = true;
    if (winner && json_is_object(json_object_get(table->entry, "best")))
        winner->is_winner = true;
}

bool export_table_read(struct export_table *table, const json_t *entry) {
    *table = (struct export_table){.entry = entry, .params = declared_params(entry)};
    json_t *seen = json_object();
    bool is_whole = true;
    for (size_t index = 0; is_whole && index < json_array_size(json_object_get(entry, "variants")); index++)
        is_whole = add_variant(table, index, seen);
    json_decref(seen);
    give_roles(table);
    return is_whole;
}

void export_table_destroy(struct export_table *table) {
    LIST_EACH (row, table->rows)
        json_decref(row->config);
    json_decref(table->baseline.config);
    json_decref(table->params);
    free(table->rows.items);
}

bool export_row_has_verdict(const struct export_row *row) {
    return row->status != STATUS_DUPLICATE && row->status != STATUS_SKIPPED;
}

bool export_table_has_verdicts(const struct export_table *table) {
    size_t others = 0;
    LIST_EACH (row, table->rows)
        others += !export_row_has_verdict(row);
    if (others == table->rows.count)
        return command_fail(false, "no variant of this site has been tried; gputune log says why");
    if (others)
        export_note("left out %s that the log has as duplicate or skipped; --csv keeps such",
                    count_text((double)others, "variant").text);
    return true;
}

json_t *export_table_origin(const struct export_table *table) {
    static const char *const fields[] = {"name", "file", "line", "device", "shape", "complete", "original", "best"};
    json_t *origin = json_object();
    for (size_t index = 0; index < COUNT_OF(fields); index++)
        json_object_set(origin, fields[index], json_object_get(table->entry, fields[index]));
    return origin;
}

/* As Python spells a datetime. */
void export_add_timestamp(json_t *object, const struct export_row *row) {
    static const double year_10000_s = 253402300800;
    struct tm calendar;
    char text[32];
    if (row->tried_at_s <= 0 || row->tried_at_s >= year_10000_s - 1)
        return;
    long long milliseconds = llround(1e3 * row->tried_at_s);
    strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", gmtime_r(&(time_t){milliseconds / 1000}, &calendar));
    json_object_set_new(object, "timestamp", json_sprintf("%s.%03lld000+00:00", text, milliseconds % 1000));
}

const char *export_objective(const struct export_table *table) {
    const char *metric = field_text(table->entry, "minimized");
    return *metric ? metric : "time";
}
