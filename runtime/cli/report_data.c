#include "cli/report_data.h"

#include "cli/counter_rows.h"
#include "cli/explain.h"
#include "cli/roofline.h"
#include "core/record.h"
#include "log/reading.h"
#include <math.h>
#include <string.h>

/* Jansson makes no real of an infinity or a NaN. */
static json_t *number_or_null(double number) {
    return json_real(number) ?: json_null();
}

static json_t *time_of(const json_t *measured) {
    double time_us = field_number(measured, "time_us");
    return time_us > 0 ? json_real(time_us) : json_null();
}

static json_t *value_text(json_t *value) {
    if (json_is_integer(value))
        return json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return json_sprintf("%.15g", json_real_value(value));
    return json_is_string(value) ? json_incref(value) : json_null();
}

static json_t *texts_of(const json_t *values) {
    json_t *texts = json_array(), *value;
    size_t index;
    json_array_foreach (values, index, value)
        if (json_is_string(value) || json_is_number(value))
            json_array_append_new(texts, value_text(value));
    return texts;
}

/* An object whose keys are the params in order. Older logs name them only in the configs. */
static json_t *param_names(const json_t *entry) {
    json_t *names = json_object(), *variant;
    size_t index;
    json_object_update(names, json_object_get(entry, "params"));
    json_object_update_missing(names, json_object_get(json_object_get(entry, "original"), "config"));
    json_object_update_missing(names, entry_best_config(entry));
    json_array_foreach (json_object_get(entry, "variants"), index, variant)
        json_object_update_missing(names, json_object_get(variant, "config"));
    return names;
}

static json_t *params_of(json_t *names) {
    json_t *params = json_array(), *declared;
    const char *name;
    json_object_foreach (names, name, declared)
        json_array_append_new(params, json_pack("{ss so}", "name", name, "declared", texts_of(declared)));
    return params;
}

/* The table of variants has a column for this. */
static const char *metric_of(const json_t *entry) {
    const char *minimized = field_text(entry, "minimized");
    return strcmp(minimized, "time") != 0 ? minimized : "";
}

static json_t *measured_of(const json_t *entry, const json_t *measured, json_t *names) {
    json_t *values = json_array(), *unused;
    const char *name;
    json_object_foreach (names, name, unused)
        json_array_append_new(values, value_text(json_object_get(json_object_get(measured, "config"), name)));
    return json_pack("{so so so}", "values", values, "timeUs", time_of(measured), "metric",
                     number_or_null(reading_named(measured, metric_of(entry))));
}

/* Older logs do not say when tuning began, but it ended soon after the last trial. */
static double beginning_s(const json_t *entry) {
    double first_s = INFINITY, last_s = 0, began_s = field_number(entry, "began_at_s");
    const json_t *moment;
    size_t index;
    json_array_foreach (json_object_get(entry, "tried_at_s"), index, moment) {
        if (json_is_number(moment)) {
            first_s = fmin(first_s, json_number_value(moment));
            last_s = fmax(last_s, json_number_value(moment));
        }
    }
    return fmin(first_s, began_s > 0 ? began_s : last_s - field_number(entry, "tuning_s"));
}

static json_t *variants_of(const json_t *entry, json_t *names) {
    json_t *variants = json_array(), *variant;
    double began_s = beginning_s(entry);
    size_t index;
    json_array_foreach (json_object_get(entry, "variants"), index, variant) {
        if (!json_is_object(variant))
            continue;
        const json_t *moment = json_array_get(json_object_get(entry, "tried_at_s"), index);
        double after_s = json_is_number(moment) ? round(1e3 * (json_number_value(moment) - began_s)) / 1e3 : NAN;
        json_t *shown = measured_of(entry, variant, names);
        json_object_update_new(shown, json_pack("{ss ss so}", "status",
                                                status_name(status_named(field_text(variant, "status"))), "detail",
                                                field_text(variant, "detail"), "afterS", number_or_null(after_s)));
        json_array_append_new(variants, shown);
    }
    return variants;
}

static json_t *counter_cell(const struct counter_row *row, const json_t *measured) {
    double value = counter_value(row, measured);
    return json_pack("{so ss}", "value", number_or_null(value), "text", counter_text(row, value).text);
}

/* Titles are given once for the whole run, which may have thousands of entries. */
static json_t *counter_titles(void) {
    json_t *titles = json_array();
    for (const struct counter_row *row = counter_rows; row->title; row++)
        json_array_append_new(titles, json_pack("{ss ss ss sb}", "group", row->group, "title", row->title, "name",
                                                counter_name(row), "isPercent", row->form == FORM_PERCENT));
    return titles;
}

static json_t *counters_of(const json_t *entry) {
    json_t *counters = json_array();
    for (const struct counter_row *row = counter_rows; row->title; row++)
        if (counter_tells(row, entry))
            json_array_append_new(counters, json_pack("{si so so}", "row", (int)(row - counter_rows), "original",
                                                      counter_cell(row, json_object_get(entry, "original")), "best",
                                                      counter_cell(row, json_object_get(entry, "best"))));
    return counters;
}

static json_t *source_of(const json_t *entry) {
    json_t *lines = json_array(), *line;
    size_t index;
    json_array_foreach (json_object_get(entry, "source"), index, line)
        if (json_is_string(json_object_get(line, "text")))
            json_array_append_new(lines, json_pack("{ss sf ss}", "file", field_text(line, "file"), "line",
                                                   field_number(line, "line"), "text", field_text(line, "text")));
    return lines;
}

static json_t *entry_of(const json_t *entry) {
    json_t *names = param_names(entry);
    json_t *shown = json_pack("{ss ss sf ss ss ss ss}", "name", field_text(entry, "name"), "file",
                              field_text(entry, "file"), "line", field_number(entry, "line"), "device",
                              field_text(entry, "device"), "shape", field_text(entry, "shape"), "decision",
                              field_text(entry, "decision"), "reason", field_text(entry, "reason"));
    json_object_update_new(
        shown, json_pack("{sb sf sf sf ss ss}", "isUnfinished", json_is_false(json_object_get(entry, "complete")),
                         "trials", field_number(entry, "trials_run"), "tuningS", field_number(entry, "tuning_s"),
                         "spaceSize", field_number(entry, "space_size"), "searchNote", field_text(entry, "search_note"),
                         "metricName", metric_of(entry)));
    json_object_update_new(shown, json_pack("{sb so so so so}", "hasWinner", entry_has_winner(entry), "params",
                                            params_of(names), "original",
                                            measured_of(entry, json_object_get(entry, "original"), names), "best",
                                            measured_of(entry, json_object_get(entry, "best"), names), "variants",
                                            variants_of(entry, names)));
    json_object_update_new(shown, json_pack("{so ss so ss so? so}", "explanation", explain_entry(entry), "bottleneck",
                                            field_text(entry, "bottleneck"), "counters", counters_of(entry),
                                            "countersNote", field_text(entry, "counters_note"), "roofline",
                                            roofline_of(entry), "source", source_of(entry)));
    json_decref(names);
    return shown;
}

json_t *report_data(const json_t *log) {
    json_t *entries = json_array(), *entry;
    size_t index;
    json_array_foreach (json_object_get(log, "sites"), index, entry)
        if (json_is_object(entry))
            json_array_append_new(entries, entry_of(entry));
    return json_pack("{ss ss ss so so so}", "program", field_text(log, "program"), "started",
                     field_text(log, "started"), "version", field_text(log, "version"), "notes",
                     texts_of(json_object_get(log, "notes")), "counterTitles", counter_titles(), "entries", entries);
}
