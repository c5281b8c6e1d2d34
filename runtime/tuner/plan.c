#include "tuner/plan.h"

#include "compile/winners.h"
#include "system/clock.h"

struct record plan_record(const struct meeting *meeting) {
    const struct gputune_call *call = meeting->call;
    struct record record = record_create(meeting->space);
    record.name = call->site->name;
    record.file = call->site->file;
    record.line = call->site->line;
    record.excerpt = call->excerpt;
    record.capacity = meeting->device ? meeting->device->capacity : (struct capacity){0};
    record.device = meeting->device ? meeting->device->name : "";
    record.shape = phrase_format("%s%s", meeting->is_of_class ? "any like " : "", shape_describe(call->written).text);
    record.kind = shape_instance(call->written);
    for (const struct gputune_value *key = call->keys; key < call->keys + call->key_count; key++) {
        phrase_add(&record.shape, ", key %s=%lld", key->identifier, key->number);
        phrase_add(&record.kind, "%skey %s=%lld", *record.kind.text ? ", " : "", key->identifier, key->number);
    }
    return record;
}

/* Goes on from `key`. */
static struct digest code_key(const struct gputune_call *call, struct digest unseen_code, struct digest key) {
    const struct gputune_site *site = call->site;
    double numbers[] = {site->toolkit_version, site->is_exact, site->absolute_tolerance, site->relative_tolerance};
    digest_add_text(&key, site->code_key);
    digest_add_text(&key, call->written->instance);
    digest_add(&key, &unseen_code, sizeof unseen_code);
    digest_add(&key, numbers, sizeof numbers);
    return key;
}

static struct store_keys keys_of(const struct meeting *meeting, struct shape_keys own, const char *metric) {
    const struct gputune_call *call = meeting->call;
    struct store_keys keys = {.family = code_key(call, own.unseen_code, device_kind(meeting->device)),
                              .kin = code_key(call, own.unseen_code, (struct digest){0}),
                              .space = space_digest(&meeting->space)};
    for (unsigned key = 0; key < call->key_count; key++)
        digest_add_number(&keys.kin, call->keys[key].number);
    keys.context = keys.family;
    digest_add(&keys.context, &own.shape, sizeof own.shape);
    digest_add_text(&keys.space, call->site->requirements_key);
    if (metric)
        digest_add_text(&keys.space, metric);
    return keys;
}

static const char *why_no_counters(const struct meeting *meeting, const struct settings *settings) {
    if (!settings->reads_counters)
        return "GPUTUNE_COUNTERS is off";
    if (meeting->call->site->is_region)
        return "they are read for launches, and this is a region";
    return meeting->is_of_class ? "they are read only for a site's first 16 shapes" : NULL;
}

struct tuning plan_tuning(const struct meeting *meeting, struct shape_keys keys, const struct settings *settings,
                          struct record *record, double budget_s) {
    const struct gputune_call *call = meeting->call;
    const char *hindrance = why_no_counters(meeting, settings);
    struct tuning tuning = {.record = record,
                            .settings = settings,
                            .deadline_s = clock_now_s() + budget_s,
                            .reads_counters = !hindrance,
                            .metric = settings->reads_counters && !call->site->is_region ? call->metric : NULL};
    /* Its names choose among methods, and the trials of one foretell nothing of another. */
    tuning.tries_all = call->site->is_region && space_has_names(&record->space);
    tuning.keys = keys_of(meeting, keys, tuning.metric);
    tuning.seed = tuning.keys.context.low + settings->seed;
    if (call->recipe)
        tuning.favourite_count = winners_list(call->recipe, &record->space, tuning.favourites, MOST_FAVOURITES);
    record->counters_note = phrase_format("%s", hindrance ?: "");
    if (call->metric && !tuning.metric)
        phrase_add(&record->counters_note, ", so time was minimized and not %s", call->metric);
    return tuning;
}

bool plan_suits_device(const struct device *device, bool needs_worker, struct obstacle *obstacle) {
    if (device->uses_mps)
        return obstruct(obstacle, OBSTACLE_MACHINE,
                        "under MPS a variant's fault would reach other programs; run once without MPS to tune");
    return device->compute_mode == CU_COMPUTEMODE_DEFAULT || !needs_worker ||
           obstruct(obstacle, OBSTACLE_MACHINE,
                    "the GPU admits one process, and trials need a second; run once on a GPU in the default compute "
                    "mode to tune");
}
