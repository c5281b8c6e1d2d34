#include "cli/show.h"

#include "cli/page.h"
#include "log/console.h"
#include "log/log.h"
#include "log/reading.h"
#include <string.h>

void show_json(const json_t *log) {
    json_dumpf(log, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(LOG_DIGITS));
    putchar('\n');
}

static void show_winner(const json_t *entry) {
    const json_t *original = json_object_get(entry, "original"), *best = json_object_get(entry, "best");
    double original_us = field_number(original, "time_us"), best_us = field_number(best, "time_us");
    struct phrase original_label = config_label(json_object_get(original, "config"));
    if (!strcmp(field_text(entry, "decision"), "original")) {
        page_styled(STYLE_BAD, "  not tuned  ", "%s", field_text(entry, "reason"));
    } else if (entry_is_built_in(entry)) {
        page_styled(STYLE_GOOD, "  winner     ", "%s%s", entry_has_winner(entry) ? "" : "the original, ",
                    config_label(entry_best_config(entry)).text);
    } else if (json_equal(original, best) || best_us <= 0) {
        page_line("  winner     ", "the original (%s): %s", original_label.text, time_text(original_us).text);
        page_line("  gain       ", "none: no correct variant is %s",
                  entry_was_predicted(entry) ? "expected to be faster" : "faster by more than the noise");
    } else {
        page_styled(STYLE_GOOD, "  winner     ", "%s: %s", config_label(json_object_get(best, "config")).text,
                    time_text(best_us).text);
        page_line("  gain       ", "%.2fx as fast as the original (%s: %s)", original_us / best_us, original_label.text,
                  time_text(original_us).text);
    }
}

static void add_count(struct phrase *list, double count, const char *noun) {
    if (count > 0)
        phrase_add(list, "%s%s", *list->text ? ", " : "", count_text(count, noun).text);
}

static struct phrase effort_text(double trials, double reference_runs, double comparisons, double bytes) {
    struct phrase list = {""};
    add_count(&list, trials, "trial");
    add_count(&list, reference_runs, "reference run");
    add_count(&list, comparisons, "CPU comparison");
    if (bytes > 0)
        phrase_add(&list, "%s%s of results copied back", *list.text ? ", " : "", amount_text(bytes, "B").text);
    return list;
}

static void show_cost(const json_t *entry) {
    const json_t *saved = json_object_get(entry, "saved");
    struct phrase spent = effort_text(field_number(entry, "trials_run"), field_number(entry, "reference_runs"),
                                      field_number(entry, "comparisons_run"), field_number(entry, "bytes_transferred"));
    add_count(&spent, field_number(entry, "compiles_run"), "compilation");
    if (!*spent.text)
        spent = phrase_format(
            strcmp(field_text(entry, "decision"), "cached") != 0 ? "no trial" : "no trial; the decision was stored");
    page_line("  cost       ", "%s: %s", time_text(1e6 * field_number(entry, "tuning_s")).text, spent.text);
    page_line("  saved      ", "%s",
              effort_text(field_number(saved, "trials"), field_number(saved, "reference_runs"),
                          field_number(saved, "comparisons"), field_number(saved, "bytes"))
                  .text);
    if (json_is_false(json_object_get(entry, "complete")))
        page_line("  unfinished ", "%zu of %.0f variants are known; the next run goes on",
                  json_array_size(json_object_get(entry, "variants")), field_number(entry, "space_size"));
}

static void show_prediction(const json_t *entry) {
    const json_t *prediction = json_object_get(entry, "prediction");
    const char *doubt = field_text(prediction, "doubt");
    struct phrase label = config_label(json_object_get(prediction, "config"));
    if (field_number(prediction, "time_us") > 0)
        page_line("  predicted  ", "%s, %s%s%s", label.text,
                  interval_text(field_number(prediction, "time_us"), field_number(prediction, "lowest_us"),
                                field_number(prediction, "highest_us"))
                      .text,
                  *doubt ? "; searched all the same, as " : "", doubt);
    else if (field_number(prediction, "occupancy") > 0)
        page_line("  predicted  ", "%s from the code alone, at %.0f%% occupancy", label.text,
                  100 * field_number(prediction, "occupancy"));
}

static void show_search(const json_t *entry) {
    const char *metric = field_text(entry, "minimized");
    if (*metric && strcmp(metric, "time") != 0)
        page_line("  minimized  ", "%s: %g, and the original has %g", metric,
                  field_number(json_object_get(json_object_get(entry, "best"), "counters"), metric),
                  field_number(json_object_get(json_object_get(entry, "original"), "counters"), metric));
    page_line("  limited by ", "%s", field_text(entry, "bottleneck"));
    show_prediction(entry);
    page_line("  search     ", "%s", field_text(entry, "search_note"));
}

struct phrase interval_text(double time_us, double lowest_us, double highest_us) {
    return phrase_format("%s (%s to %s)", time_text(time_us).text, time_text(lowest_us).text,
                         time_text(highest_us).text);
}

struct phrase site_title(const json_t *entry) {
    double line = field_number(entry, "line");
    return phrase_format("%.120s (%.250s%s)", field_text(entry, "name"), field_text(entry, "file"),
                         line > 0 ? phrase_format(":%.0f", line).text : "");
}

void show_heading(const json_t *entry) {
    const char *device = field_text(entry, "device");
    putchar('\n');
    page_styled(STYLE_HEADING, "", "%s%s%s", site_title(entry).text, *device ? " on " : "", device);
    page_line("  shape      ", "%s", field_text(entry, "shape"));
}

static void show_entry(const json_t *entry, bool lists_all) {
    show_heading(entry);
    show_winner(entry);
    show_search(entry);
    show_cost(entry);
    show_ranking(entry, lists_all);
    show_counters(entry);
    show_rejections(entry, lists_all);
}

void show_run(const json_t *log) {
    size_t index;
    const json_t *item;
    page_line("", "Run of %s at %s", field_text(log, "program"), field_text(log, "started"));
    json_array_foreach (json_object_get(log, "notes"), index, item)
        page_line("Note: ", "%s", json_string_value(item) ?: "");
}

void show_log(const json_t *log, bool lists_all) {
    size_t index;
    const json_t *item;
    show_run(log);
    json_array_foreach (json_object_get(log, "sites"), index, item)
        show_entry(item, lists_all);
}
