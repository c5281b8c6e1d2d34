/* A table as T4 results, version 1.0.0 of the Open Autotuning Results Schema. */
#include "cli/export.h"

#include "log/log.h"

static const char *const invalidities[STATUS_COUNT] = {
    [STATUS_OK] = "correct",      [STATUS_WRONG] = "correctness",      [STATUS_CRASHED] = "runtime",
    [STATUS_TIMEOUT] = "timeout", [STATUS_INFEASIBLE] = "constraints", [STATUS_COMPILE_ERROR] = "compile",
};

static json_t *measurements_of(const struct export_row *row) {
    json_t *all = json_array(), *value;
    const char *name;
    if (row->status == STATUS_OK)
        json_array_append_new(all, json_pack("{ss sf ss}", "name", "time", "value", row->time_ms, "unit", "ms"));
    json_object_foreach (row->counters, name, value)
        if (json_is_number(value))
            json_array_append_new(all, json_pack("{ss sO ss}", "name", name, "value", value, "unit", ""));
    return all;
}

/* Of the times, the log has the median of the samples, and none for compiling or validating one variant. */
static json_t *result_of(const struct export_table *table, const struct export_row *row) {
    bool is_ok = row->status == STATUS_OK;
    json_t *result = json_pack("{sO so ss si so s[s]}", "configuration", row->config, "times",
                               is_ok ? json_pack("{s[f]}", "runtimes", row->time_ms) : json_object(), "invalidity",
                               invalidities[row->status], "correctness", (int)is_ok, "measurements",
                               measurements_of(row), "objectives", export_objective(table));
    export_add_timestamp(result, row);
    if (*row->detail)
        json_object_set_new(result, "detail", json_string(row->detail));
    return result;
}

bool export_t4(FILE *out, const void *context) {
    const struct export_table *table = context;
    if (!export_table_has_verdicts(table))
        return false;
    json_t *results = json_array();
    LIST_EACH (row, table->rows)
        if (export_row_has_verdict(row))
            json_array_append_new(results, result_of(table, row));
    json_t *document = json_pack("{ss s{ss so} so}", "schema_version", "1.0.0", "metadata", "timeunit", "milliseconds",
                                 "gputune", export_table_origin(table), "results", results);
    json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(LOG_DIGITS));
    fputc('\n', out);
    json_decref(document);
    return true;
}
