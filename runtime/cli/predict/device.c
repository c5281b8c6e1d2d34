/* The GPU that a question is about: one of the store's, one of two that are built in, or one that the user describes.
 */
#include "cli/commands.h"
#include "cli/predict/question.h"
#include <math.h>
#include <string.h>

/* As their drivers tell it. */
static const struct hardware built_in[] = {
    {"NVIDIA H100 80GB HBM3", {132, 2048, 32, 65536, 233472}, 90, 2, 1.98e9, 3.35232e12, 50 << 20},
    {"NVIDIA H200", {132, 2048, 32, 65536, 233472}, 90, 2, 1.98e9, 4.814304e12, 60 << 20},
};

struct hardware predict_usual_device(struct store *store) {
    lesson_list devices = store_devices(store);
    struct hardware hardware = devices.count ? devices.items->situation.hardware : *built_in;
    lessons_destroy(&devices);
    return hardware;
}

static lesson_list known_devices(struct store *store) {
    lesson_list devices = store_devices(store);
    for (const struct hardware *hardware = built_in; hardware < built_in + COUNT_OF(built_in); hardware++) {
        bool is_new = true;
        LIST_EACH (device, devices)
            is_new &= !hardware_is_same(&device->situation.hardware, hardware);
        struct lesson *added = is_new ? LIST_ADD(devices) : NULL;
        if (added)
            added->situation.hardware = *hardware;
    }
    return devices;
}

/* Returns how many have the text in their names, or 1 if one has just that name. `names` lists those, or else all. */
static size_t find_device(struct store *store, const char *text, struct hardware *hardware, struct phrase *names) {
    lesson_list devices = known_devices(store);
    struct phrase all = {""};
    size_t count = 0;
    LIST_EACH (device, devices) {
        const char *name = device->situation.hardware.name;
        phrase_add(&all, "%s%s", *all.text ? ", " : "", name);
        if (!strcasestr(name, text))
            continue;
        phrase_add(names, "%s%s", count++ ? ", " : "", name);
        *hardware = device->situation.hardware;
        if (!strcasecmp(name, text)) {
            count = 1;
            break;
        }
    }
    *names = count ? *names : all;
    lessons_destroy(&devices);
    return count;
}

static int describe(struct hardware *hardware, const struct pair *pair) {
    const char *name = pair->name.text;
    if (!(pair->number >= 1 && pair->number <= 1e6))
        return command_fail(EXIT_USAGE, "%s takes a number from 1 to a million, not '%s'", name, pair->text);
    if (!strcmp(name, "gpu.multiprocessors"))
        hardware->capacity.multiprocessors = (int)pair->number;
    else if (!strcmp(name, "gpu.clock_mhz"))
        hardware->clock_hz = 1e6 * pair->number;
    else if (!strcmp(name, "gpu.memory_gb_per_s"))
        hardware->bytes_per_s = 1e9 * pair->number;
    else if (!strcmp(name, "gpu.l2_mib"))
        hardware->cache_bytes = ldexp(pair->number, 20);
    else if (!strcmp(name, "gpu.architecture"))
        hardware->architecture = (int)pair->number;
    else
        return command_fail(EXIT_USAGE, "unknown name '%s'; see gputune predict --help", name);
    return 0;
}

static bool describes_device(const struct pair *pair) {
    return !strncmp(pair->name.text, "gpu.", strlen("gpu."));
}

static int take_description(struct question *question, struct hardware *hardware) {
    size_t kept = 0;
    int status = 0;
    for (const struct pair *pair = question->pairs; !status && pair < question->pairs + question->pair_count; pair++) {
        if (describes_device(pair))
            status = describe(hardware, pair);
        else
            question->pairs[kept++] = *pair;
    }
    question->pair_count = kept;
    return status;
}

int predict_choose_device(struct question *question, struct hardware *hardware) {
    struct phrase names = {""};
    bool is_described = false;
    for (size_t at = 0; at < question->pair_count; at++)
        is_described |= describes_device(&question->pairs[at]);
    size_t count = question->device ? find_device(question->store, question->device, hardware, &names) : 0;
    if (count > 1)
        return command_fail(1, "'%s' could be any of %s", question->device, names.text);
    if (question->device && !count && !is_described)
        return command_fail(1,
                            "no GPU is known as '%s', only %s; describe it with gpu.multiprocessors=N and the like "
                            "(gputune predict --help)",
                            question->device, names.text);
    if (!is_described)
        return 0;
    if (!count)
        *hardware = predict_usual_device(question->store);
    struct phrase name =
        phrase_format("%s, as described", question->device && !count ? question->device : hardware->name);
    snprintf(hardware->name, sizeof hardware->name, "%.127s", name.text);
    return take_description(question, hardware);
}
