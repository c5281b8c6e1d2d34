#include "core/situation.h"

#include "core/phrase.h"
#include <string.h>

/* The same list serves to write the fields and, with `take` as &, to read them. */
#define HARDWARE_FORMAT "si si si si si si si sf sf sf"
#define HARDWARE_FIELDS(take)                                                                                          \
    "multiprocessors", take(hardware->capacity.multiprocessors), "threads", take(hardware->capacity.threads),          \
        "blocks", take(hardware->capacity.blocks), "registers", take(hardware->capacity.registers), "shared_bytes",    \
        take(hardware->capacity.shared_bytes), "architecture", take(hardware->architecture), "double_cost",            \
        take(hardware->double_cost), "clock_hz", take(hardware->clock_hz), "bytes_per_s", take(hardware->bytes_per_s), \
        "cache_bytes", take(hardware->cache_bytes)

void situation_add_size(struct situation *situation, const char *name, double value) {
    struct size size = {.value = value};
    snprintf(size.name, sizeof size.name, "%s", name);
    if (situation->size_count < MOST_SIZES && !situation_size(situation, size.name))
        situation->sizes[situation->size_count++] = size;
}

const struct size *situation_size(const struct situation *situation, const char *name) {
    for (const struct size *size = situation->sizes; size < situation->sizes + situation->size_count; size++)
        if (!strcmp(size->name, name))
            return size;
    return NULL;
}

double situation_value(const struct situation *situation, const char *name) {
    const struct size *size = situation_size(situation, name);
    return size ? size->value : 0;
}

bool hardware_is_same(const struct hardware *left, const struct hardware *right) {
    return !strcmp(left->name, right->name) && left->capacity.multiprocessors == right->capacity.multiprocessors;
}

json_t *hardware_to_json(const struct hardware *hardware) {
    return json_pack("{so " HARDWARE_FORMAT "}", "name", json_from_bytes(hardware->name), HARDWARE_FIELDS());
}

json_t *situation_to_json(const struct situation *situation) {
    json_t *sizes = json_array();
    for (const struct size *size = situation->sizes; size < situation->sizes + situation->size_count; size++)
        json_array_append_new(sizes, json_pack("[of]", json_from_bytes(size->name), size->value));
    return json_pack("{so so}", "hardware", hardware_to_json(&situation->hardware), "sizes", sizes);
}

bool situation_from_json(const json_t *object, struct situation *situation) {
    struct hardware *hardware = &situation->hardware;
    const char *name;
    json_t *sizes, *size;
    size_t index;
    double value;
    *situation = (struct situation){0};
    if (json_unpack((json_t *)object, "{s{ss " HARDWARE_FORMAT "} so}", "hardware", "name", &name, HARDWARE_FIELDS(&),
                    "sizes", &sizes))
        return false;
    snprintf(hardware->name, sizeof hardware->name, "%s", name);
    json_array_foreach (sizes, index, size)
        if (!json_unpack(size, "[sf]", &name, &value))
            situation_add_size(situation, name, value);
    return true;
}
