#include "cli/occupancy.h"

#include "cli/page.h"
#include "log/reading.h"
#include <math.h>

enum { WARP = 32, REGISTER_GRAIN = 8 };
/* A bound that leaves room for more than this share of the warps is not what keeps them away. */
static const double binding_share = 0.6;

enum bound { BOUND_GRID, BOUND_SHARED, BOUND_REGISTERS, BOUND_BLOCK_SIZE, BOUND_NONE };

static enum bound tightest_bound(const json_t *entry, const json_t *measured) {
    const json_t *each = json_object_get(entry, "multiprocessors");
    double threads = WARP * ceil(reading_named(measured, STATIC_THREADS) / WARP);
    double registers = REGISTER_GRAIN * ceil(reading_named(measured, STATIC_REGISTERS) / REGISTER_GRAIN);
    const double resident_blocks[BOUND_NONE] = {
        [BOUND_GRID] = reading_named(measured, STATIC_BLOCKS) / field_number(each, "count"),
        [BOUND_SHARED] = floor(field_number(each, "shared_bytes") / reading_named(measured, STATIC_SHARED_BYTES)),
        [BOUND_REGISTERS] = floor(field_number(each, "registers") / (registers * threads)),
        [BOUND_BLOCK_SIZE] = field_number(each, "blocks"),
    };
    enum bound tightest = BOUND_NONE;
    double fewest = binding_share * field_number(each, "threads") / threads;
    for (enum bound bound = 0; bound < BOUND_NONE; bound++) {
        if (resident_blocks[bound] < fewest) {
            fewest = resident_blocks[bound];
            tightest = bound;
        }
    }
    return tightest;
}

struct phrase occupancy_evidence(const json_t *entry, const json_t *measured, bool leaves_some_idle) {
    struct phrase text =
        leaves_some_idle
            ? phrase_format("they have work %.0f%% of the time", reading(measured, METRIC_ACTIVE_SHARE))
            : phrase_format("it has %.0f%% of the warps that could be resident", reading(measured, METRIC_OCCUPANCY));
    enum bound bound = tightest_bound(entry, measured);
    if (bound == BOUND_GRID)
        phrase_add(&text, ", as the grid has only %s for %.0f multiprocessors",
                   count_text(reading_named(measured, STATIC_BLOCKS), "block").text,
                   field_number(json_object_get(entry, "multiprocessors"), "count"));
    else if (bound == BOUND_SHARED && !leaves_some_idle)
        phrase_add(&text, ", as each block takes %s of shared memory",
                   amount_text(reading_named(measured, STATIC_SHARED_BYTES), "B").text);
    else if (bound == BOUND_REGISTERS && !leaves_some_idle)
        phrase_add(&text, ", as each thread takes %.0f registers", reading_named(measured, STATIC_REGISTERS));
    else if (bound == BOUND_BLOCK_SIZE && !leaves_some_idle)
        phrase_add(&text, ", as a block has only %s",
                   count_text(reading_named(measured, STATIC_THREADS), "thread").text);
    return text;
}

const char *occupancy_advice(const json_t *entry, const json_t *measured) {
    static const char *const advice[] = {
        [BOUND_GRID] = "split the work into more blocks, or give one launch more to do",
        [BOUND_SHARED] = "let a block take less shared memory, or give it more threads",
        [BOUND_REGISTERS] = "let a thread take fewer registers: less unrolling, or __launch_bounds__ with a param",
        [BOUND_BLOCK_SIZE] = "use larger blocks",
        [BOUND_NONE] = "give each block more work, and all blocks about the same",
    };
    return advice[tightest_bound(entry, measured)];
}
