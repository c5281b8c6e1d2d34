/* A table as a recording, which `gputune tune --replay` reads back. */
#include "cli/export.h"

#include "runners/recording.h"
#include "runners/sheet.h"
#include <string.h>

static const char *const own_columns[] = {"time_ms", "status", "role", "detail"};

static void add_counter_names(json_t *names, const struct export_row *row) {
    const char *name;
    json_t *value;
    json_object_foreach (row->counters, name, value)
        if (json_is_number(value))
            json_object_set_new(names, name, json_true());
}

static void write_name(FILE *out, const char *prefix, const char *name) {
    json_t *whole = json_sprintf("%s%s", prefix, name);
    sheet_write_text(out, json_string_value(whole) ?: "");
    json_decref(whole);
}

static bool needs_prefix(const char *param) {
    for (size_t index = 0; index < COUNT_OF(own_columns); index++)
        if (!strcasecmp(param, own_columns[index]))
            return true;
    return strchr(param, ':');
}

static void write_header(FILE *out, json_t *params, json_t *counter_names) {
    const char *name;
    json_t *unused;
    json_object_foreach (params, name, unused) {
        write_name(out, needs_prefix(name) ? RECORDING_PARAM_PREFIX : "", name);
        fputc(',', out);
    }
    for (size_t index = 0; index < COUNT_OF(own_columns); index++)
        fprintf(out, "%s%s", index ? "," : "", own_columns[index]);
    json_object_foreach (counter_names, name, unused) {
        fputc(',', out);
        write_name(out, RECORDING_COUNTER_PREFIX, name);
    }
    fputc('\n', out);
}

static void write_row(FILE *out, const struct export_row *row, const char *role, json_t *counter_names) {
    const char *name;
    json_t *value;
    json_object_foreach (row->config, name, value) {
        if (json_is_integer(value))
            sheet_write_integer(out, json_integer_value(value));
        else
            sheet_write_text(out, json_string_value(value) ?: "");
        fputc(',', out);
    }
    if (row->status == STATUS_OK)
        sheet_write_real(out, row->time_ms);
    fprintf(out, ",%s,%s%s,", recording_status_name(row->status), role,
            !row->is_winner ? ""
            : *role         ? "_winner"
                            : "winner");
    sheet_write_text(out, row->detail);
    json_object_foreach (counter_names, name, value) {
        fputc(',', out);
        if (json_is_number(json_object_get(row->counters, name)))
            sheet_write_real(out, json_number_value(json_object_get(row->counters, name)));
    }
    fputc('\n', out);
}

bool export_csv(FILE *out, const void *context) {
    const struct export_table *table = context;
    json_t *counter_names = json_object();
    add_counter_names(counter_names, &table->baseline);
    LIST_EACH (row, table->rows)
        add_counter_names(counter_names, row);
    write_header(out, table->params, counter_names);
    if (table->baseline.config)
        write_row(out, &table->baseline, "baseline", counter_names);
    LIST_EACH (row, table->rows)
        write_row(out, row, row->is_original ? "original" : "", counter_names);
    json_decref(counter_names);
    return true;
}
