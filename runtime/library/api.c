/* The library's side of gputune.h. */
#include "library/pause.h"
#include "library/process.h"
#include "library/stretch.h"
#include "log/reading.h"

/* A region's trials would repeat what the program means once. */
static void pause_tuning(void) {
    if (!is_choosing)
        pause_begin();
}

static void resume_tuning(void) {
    if (!is_choosing)
        pause_end();
}

/* A pair that does not fit is left out whole, since half a number would be a wrong one. */
static void spell_config(const json_t *config, char *text, size_t size) {
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)config, name, value) {
        size_t length = strlen(text);
        struct phrase spelt = json_is_integer(value) ? phrase_format("%lld", (long long)json_integer_value(value))
                                                     : phrase_format("%s", json_string_value(value) ?: "");
        if (*spelt.text && (size_t)snprintf(text + length, size - length, "%s%s=%s", length ? " " : "", name,
                                            spelt.text) >= size - length)
            text[length] = 0;
    }
}

static void read_entry(const json_t *entry, struct gputune_decision *decision) {
    const char *outcome = field_text(entry, "decision");
    decision->outcome = !strcmp(outcome, "tuned")       ? GPUTUNE_TUNED
                        : !strcmp(outcome, "cached")    ? GPUTUNE_CACHED
                        : !strcmp(outcome, "predicted") ? GPUTUNE_PREDICTED
                                                        : GPUTUNE_NOT_TUNED;
    decision->is_complete = json_is_true(json_object_get(entry, "complete"));
    decision->original_us = entry_time_us(entry, "original");
    decision->best_us = entry_time_us(entry, "best");
    spell_config(entry_best_config(entry), decision->config, sizeof decision->config);
    snprintf(decision->shape, sizeof decision->shape, "%s", field_text(entry, "shape"));
    snprintf(decision->reason, sizeof decision->reason, "%s", field_text(entry, "reason"));
}

static struct gputune_decision look_up(const json_t *entries, const char *site, int shape) {
    struct gputune_decision decision = {.outcome = GPUTUNE_NOT_MET};
    const json_t *entry;
    size_t index;
    json_array_foreach (entries, index, entry)
        decision.shape_count += !strcmp(field_text(entry, "name"), site);
    long long to_skip = shape < 0 ? decision.shape_count + (long long)shape : shape;
    json_array_foreach (entries, index, entry)
        if (!strcmp(field_text(entry, "name"), site) && to_skip-- == 0)
            read_entry(entry, &decision);
    return decision;
}

static void decision_of(const char *site, int shape, struct gputune_decision *given, size_t size) {
    int program_errno = errno;
    struct process *process = process_get();
    errno = program_errno;
    if (!site || process->is_forked_child)
        return;
    pthread_mutex_lock(&process->state_mutex);
    struct gputune_decision decision = look_up(json_object_get(process->log.document, "sites"), site, shape);
    pthread_mutex_unlock(&process->state_mutex);
    memcpy(given, &decision, size < sizeof decision ? size : sizeof decision);
}

__attribute__((visibility("default")))
const struct gputune_functions gputune_function_table = {sizeof(struct gputune_functions),
                                                         pause_tuning,
                                                         resume_tuning,
                                                         decision_of,
                                                         stretch_begin,
                                                         stretch_end,
                                                         stretch_cancel,
                                                         stretch_error};
