#include "core/traits.h"

#include <math.h>

enum { WARP_THREADS = 32, REGISTER_GRAIN = 8, REGISTER_FILES = 4, RESERVED_SHARED_BYTES = 1024 };

const char *const trait_names[TRAIT_COUNT] = {
    "blocks",   "threads", "registers", "shared_bytes", "local_bytes", "instructions",    "singles",  "doubles",
    "specials", "tensors", "loads",     "stores",       "atomics",     "shared_accesses", "barriers", "loops",
};

void traits_set_resources(struct traits *traits, struct resources resources) {
    traits->of[TRAIT_REGISTERS] = (float)resources.registers;
    traits->of[TRAIT_SHARED_BYTES] = (float)resources.shared_bytes;
    traits->of[TRAIT_LOCAL_BYTES] = (float)resources.local_bytes;
}

double traits_share(const struct traits *traits, enum trait kind) {
    return traits->of[kind] / fmax(traits->of[TRAIT_INSTRUCTIONS], 1);
}

static double warps_of(const struct traits *traits) {
    return ceil((double)traits->of[TRAIT_THREADS] / WARP_THREADS);
}

double traits_resident_blocks(const struct traits *traits, struct capacity capacity) {
    double warps = warps_of(traits), shared_bytes = traits->of[TRAIT_SHARED_BYTES];
    double warp_registers = WARP_THREADS * REGISTER_GRAIN * ceil(fmax(traits->of[TRAIT_REGISTERS], 1) / REGISTER_GRAIN);
    double most_warps = fmin((double)capacity.threads / WARP_THREADS,
                             REGISTER_FILES * floor(capacity.registers / (REGISTER_FILES * warp_registers)));
    if (warps < 1)
        return 0;
    return floor(fmin(fmin(capacity.blocks, most_warps / warps),
                      capacity.shared_bytes / (fmax(shared_bytes, 0) + RESERVED_SHARED_BYTES)));
}

double traits_occupancy(const struct traits *traits, struct capacity capacity) {
    return traits_resident_blocks(traits, capacity) * warps_of(traits) * WARP_THREADS / fmax(capacity.threads, 1);
}

json_t *traits_to_json(const struct traits *traits) {
    json_t *list = json_array();
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
        /* With one missing, the later ones would pass for others. */
        if (json_array_append_new(list, json_integer(llroundf(fminf(traits->of[trait], 1e18F))))) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

struct traits traits_from_json(const json_t *list) {
    struct traits traits;
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
        traits.of[trait] = (float)fmax((double)json_integer_value(json_array_get(list, trait)), 0);
    return traits;
}
