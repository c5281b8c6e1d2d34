/* The logs in the cache, one line each. */
#include "cli/show.h"

#include "cli/page.h"
#include "cli/runs.h"
#include "log/reading.h"
#include <stdlib.h>
#include <string.h>

enum { RUNS_SHOWN = 20, PROGRAM_WIDTH = 16, DEVICE_WIDTH = 23 };

static void add_once(json_t *list, const char *text) {
    for (size_t index = 0; index < json_array_size(list); index++)
        if (!strcmp(json_string_value(json_array_get(list, index)), text))
            return;
    if (*text)
        json_array_append_new(list, json_string(text));
}

/* A log that cannot be read keeps its number, which is its place among the files. */
static json_t *summary_of(const struct runs *runs, size_t position) {
    struct path path = runs_path(runs, position);
    json_t *log = json_load_file(path.text, 0, NULL), *devices = json_array(), *entry;
    size_t index, tuned = 0;
    json_array_foreach (json_object_get(log, "sites"), index, entry) {
        tuned += !strcmp(field_text(entry, "decision"), "tuned") || !strcmp(field_text(entry, "decision"), "predicted");
        add_once(devices, field_text(entry, "device"));
    }
    json_t *summary =
        json_pack("{sI so ss ss sI sI so}", "run", (json_int_t)position + 1, "file", json_from_bytes(path.text),
                  "started", field_text(log, "started"), "program", field_text(log, "program"), "entries",
                  (json_int_t)index, "tuned", (json_int_t)tuned, "devices", devices);
    json_decref(log);
    return summary;
}

static void show_summary(const json_t *summary) {
    const json_t *devices = json_object_get(summary, "devices");
    const char *device = json_string_value(json_array_get(devices, 0)) ?: "";
    struct phrase names = phrase_format("%s", device);
    if (json_array_size(devices) > 1)
        names = phrase_format("%zu GPUs: %s", json_array_size(devices), device);
    if (strlen(names.text) > DEVICE_WIDTH)
        names = page_cell(names.text, DEVICE_WIDTH);
    page_line(phrase_format("%4.0f  ", field_number(summary, "run")).text, "%s %s %6.0f %5.0f%s%s",
              page_cell(*field_text(summary, "started") ? field_text(summary, "started") : "(unreadable)", 20).text,
              page_cell(field_text(summary, "program"), PROGRAM_WIDTH).text, field_number(summary, "entries"),
              field_number(summary, "tuned"), *names.text ? " " : "", names.text);
}

bool show_runs(bool as_json, bool lists_all) {
    struct runs runs;
    bool has_any = runs_list(&runs);
    size_t count = lists_all || as_json || runs.logs.count < RUNS_SHOWN ? runs.logs.count : RUNS_SHOWN;
    json_t *summaries = json_array();
    if (has_any && !as_json)
        page_styled(STYLE_HEADING, "", " run  %-20s %-*s shapes tuned device", "started", PROGRAM_WIDTH, "program");
    for (size_t position = 0; position < count; position++) {
        json_array_append_new(summaries, summary_of(&runs, position));
        if (!as_json)
            show_summary(json_array_get(summaries, position));
    }
    if (has_any && as_json)
        show_json(summaries);
    if (count < runs.logs.count)
        page_line("", "and %zu earlier (--all lists them)", runs.logs.count - count);
    json_decref(summaries);
    free(runs.logs.items);
    return has_any;
}
