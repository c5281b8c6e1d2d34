#include "cli/explain.h"

#include "log/console.h"
#include "log/reading.h"
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { WRONG_SHOWN = 5 };

/* A phrase that was cut short may end within a character, which JSON does not allow. */
static json_t *text_of(const char *format, va_list arguments) {
    char *bytes;
    if (vasprintf(&bytes, format, arguments) < 0)
        return NULL;
    json_t *text = json_from_bytes(bytes);
    free(bytes);
    return text;
}

void paragraph_begin(json_t *paragraphs, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(paragraphs, text_of(format, arguments));
    va_end(arguments);
}

void paragraph_extend(json_t *paragraphs, const char *format, ...) {
    size_t last = json_array_size(paragraphs) - 1;
    va_list arguments;
    va_start(arguments, format);
    json_t *sentence = text_of(format, arguments);
    va_end(arguments);
    json_array_set_new(paragraphs, last,
                       json_sprintf("%s %s", json_string_value(json_array_get(paragraphs, last)) ?: "",
                                    json_string_value(sentence) ?: ""));
    json_decref(sentence);
}

struct phrase ratio_text(double ratio) {
    return phrase_format("%.*f", ratio < 2 ? 2 : ratio < 10 ? 1 : 0, ratio);
}

static void explain_outcome(const json_t *entry, json_t *paragraphs) {
    const json_t *original = json_object_get(entry, "original"), *best = json_object_get(entry, "best");
    double original_us = field_number(original, "time_us"), best_us = field_number(best, "time_us");
    struct phrase original_label = config_label(json_object_get(original, "config"));
    const char *metric = field_text(entry, "minimized");
    if (!strcmp(field_text(entry, "decision"), "original"))
        paragraph_begin(paragraphs, "This was not tuned: %s.", field_text(entry, "reason"));
    else if (entry_is_built_in(entry))
        paragraph_begin(paragraphs,
                        "The decision for %s is built in from a file, and was measured where that was made.",
                        config_label(entry_best_config(entry)).text);
    else if (!entry_has_winner(entry))
        paragraph_begin(paragraphs, "The original (%s) stays, at %s: no correct variant %s.", original_label.text,
                        time_text(original_us).text,
                        entry_was_predicted(entry) ? "is expected to beat it" : "beat it by more than the noise");
    else
        paragraph_begin(paragraphs, "%s wins. It takes %s, which is %sx as fast as the original (%s, %s).",
                        config_label(json_object_get(best, "config")).text, time_text(best_us).text,
                        ratio_text(original_us / best_us).text, original_label.text, time_text(original_us).text);
    if (*metric && strcmp(metric, "time") != 0)
        paragraph_extend(paragraphs, "It has %g in %s, which counted before time, and the original has %g.",
                         reading_named(best, metric), metric, reading_named(original, metric));
    if (entry_was_predicted(entry))
        paragraph_extend(paragraphs, "There was no search: a model chose what to try, from searches at other shapes. "
                                     "GPUTUNE_SEARCH=exhaustive would try the other variants.");
    if (json_is_false(json_object_get(entry, "complete")))
        paragraph_extend(paragraphs, "Tuning is unfinished, and the next run goes on.");
}

static void explain_wrong_variants(const json_t *entry, json_t *paragraphs) {
    const json_t *variant;
    size_t index, count = 0;
    json_array_foreach (json_object_get(entry, "variants"), index, variant)
        if (status_named(field_text(variant, "status")) == STATUS_WRONG && count++ < WRONG_SHOWN)
            paragraph_begin(paragraphs, "%s gave a wrong result: %s.",
                            config_label(json_object_get(variant, "config")).text, field_text(variant, "detail"));
    if (count > WRONG_SHOWN)
        paragraph_extend(paragraphs, "So did %zu more, which gputune log --all lists.", count - WRONG_SHOWN);
}

json_t *explain_entry(const json_t *entry) {
    json_t *paragraphs = json_array();
    bool was_searched = strcmp(field_text(entry, "decision"), "original") != 0 && !entry_was_predicted(entry) &&
                        !entry_is_built_in(entry);
    explain_outcome(entry, paragraphs);
    if (was_searched) {
        explain_limits(entry, paragraphs);
        explain_params(entry, paragraphs);
    }
    explain_wrong_variants(entry, paragraphs);
    if (was_searched)
        explain_next_step(entry, paragraphs);
    return paragraphs;
}
