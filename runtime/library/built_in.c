#include "library/built_in.h"

#include "store/texts.h"
#include <string.h>

/* One of another space was validated all the same, and serves if there is none of this one. */
static const struct gputune_built_decision *find(const struct gputune_built_decision *all,
                                                 const struct store_keys *keys) {
    const struct gputune_built_decision *found = NULL;
    for (const struct gputune_built_decision *each = all; each->device; each++)
        if (digest_equal((struct digest){each->context[0], each->context[1]}, keys->context) &&
            (!found || each->space == (unsigned)keys->space.low))
            found = each;
    return found;
}

static const char *why_stale(const struct gputune_site *site) {
    if (site->has_external_reference || (site->is_region && site->calls_external_code))
        return "cannot hold here: the site calls host code in another file, so its key covers the whole program, "
               "which building them in has changed; deploy the store";
    if (site->calls_external_code)
        return "are stale: the site calls device code in another file, so any change of the program's device code, "
               "build folder, flags, toolkit or driver's CUDA version counts";
    return site->is_region ? "are stale: the code, flags, toolkit, driver's CUDA version or a shared library differs"
                           : "are stale: the code, flags, toolkit or driver's CUDA version differs";
}

static const char *why_none(const struct meeting *meeting, const struct store_keys *keys) {
    bool has_device = false;
    for (const struct gputune_built_decision *each = meeting->call->decisions; each->device; each++) {
        if (each->family == (unsigned)keys->family.low)
            return "are for other shapes";
        has_device |= !strcmp(each->device, meeting->device->name);
    }
    if (has_device)
        return why_stale(meeting->call->site);
    return meeting->call->decisions->device ? "are for other kinds of GPU" : "have none for this site";
}

/* Null if it may run. Its launch is compared with the tested one each time, like any winner's. */
static const char *why_refused(const struct meeting *meeting, const struct record *record, size_t winner) {
    if (winner == POINT_ORIGINAL)
        return NULL;
    const struct gputune_combination *combination =
        &meeting->call->site->combinations[variant_combination(meeting, winner)];
    const struct result *known = record_find(record, winner);
    if (known && status_is_failure(known->status))
        return "name a winner that the store has seen fail";
    if (combination->failed_requirement)
        return "name a winner that a requirement now rules out";
    return combination->compile_error || variant_is_on_demand(meeting, winner)
               ? "name a winner that could not be compiled in"
               : NULL;
}

static void adopt(struct record *record, const struct gputune_built_decision *decision, size_t winner, bool is_final) {
    struct result *result = record_add(record, winner);
    if (!result)
        return;
    result_set(result, STATUS_OK, NULL);
    result->signature = decision->signature;
    record->winner = winner;
    record->decision = DECISION_CACHED;
    record->is_built_in = true;
    record->is_complete = is_final;
    record->was_predicted = decision->was_predicted;
    record->reason = (struct phrase){""};
    record->search_note = phrase_format("there was none here: the decision is built in (--gputune-decisions)");
}

void built_in_apply(const struct visit *visit, const struct store_keys *keys, const struct obstacle *obstacle,
                    struct record *record) {
    const struct meeting *meeting = &visit->meeting;
    bool may_tune_later = obstacle->kind == OBSTACLE_BUSY;
    bool cannot_tune = record->decision == DECISION_ORIGINAL && (obstacle->kind == OBSTACLE_MACHINE || may_tune_later);
    if (!meeting->call->decisions || !(visit->process->settings.mode == MODE_USE || cannot_tune))
        return;
    const struct gputune_built_decision *decision = find(meeting->call->decisions, keys);
    size_t winner = POINT_ORIGINAL;
    const char *refusal = !decision ? why_none(meeting, keys)
                          : point_of_text(&record->space, decision->winner, &winner)
                              ? why_refused(meeting, record, winner)
                              : "name a winner that is no longer among the params' values";
    struct phrase *note = record->decision == DECISION_ORIGINAL ? &record->reason : &record->search_note;
    if (refusal)
        phrase_add(note, "%sthe built-in decisions %s", *note->text ? "; " : "", refusal);
    else if (decision)
        adopt(record, decision, winner, !may_tune_later);
}
