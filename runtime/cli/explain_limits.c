/* What limits the original and the winner, with the evidence, and what changed between them. */
#include "cli/explain.h"

#include "cli/occupancy.h"
#include "cli/page.h"
#include "cli/roofline.h"
#include "core/list.h"
#include "log/diagnosis.h"
#include "log/reading.h"
#include <math.h>
#include <string.h>

/* Work that falls by less, or that kept its unit less busy, is not why a variant won. */
static const double notable_change = 1.25, notable_use = 0.25;

static struct phrase coalescing_evidence(const json_t *measured, bool is_load) {
    double sectors = reading(measured, is_load ? METRIC_LOAD_SECTORS : METRIC_STORE_SECTORS);
    double requests = reading(measured, is_load ? METRIC_LOAD_REQUESTS : METRIC_STORE_REQUESTS);
    double percent = reading(measured, is_load ? METRIC_LOAD_EFFICIENCY : METRIC_STORE_EFFICIENCY);
    struct phrase text =
        phrase_format("a warp's %s touches %.0f sectors of 32 bytes", is_load ? "load" : "store", sectors / requests);
    if (percent >= 0)
        phrase_add(&text, ", and uses %.0f%% of them", percent);
    return text;
}

static struct phrase spill_evidence(const json_t *measured) {
    struct phrase text =
        phrase_format("they make up %.0f%% of its memory traffic", 100 * local_traffic_share(measured));
    if (reading_named(measured, STATIC_LOCAL_BYTES) > 0)
        phrase_add(&text, ", as each thread keeps %.0f bytes there beside its %.0f registers",
                   reading_named(measured, STATIC_LOCAL_BYTES), reading_named(measured, STATIC_REGISTERS));
    return text;
}

static const struct stall {
    enum metric metric;
    const char *cause, *advice;
} stalls[] = {
    {METRIC_MEMORY_STALLS, "for global memory",
     "keep more loads in flight: wider loads, or several independent items for each thread"},
    {METRIC_SHARED_STALLS, "for shared memory", "load shared values earlier, or keep them in registers"},
    {METRIC_BARRIER_STALLS, "at barriers", "use fewer barriers, smaller blocks, or more even work within a block"},
    {METRIC_ARITHMETIC_STALLS, "for a busy pipe", "spread the arithmetic more evenly between the loads"},
    {METRIC_DEPENDENCY_STALLS, "for their own last result", "give each thread several independent chains of work"},
};

static const struct stall *main_stall(const json_t *measured) {
    const struct stall *longest = stalls;
    for (const struct stall *stall = stalls; stall < stalls + COUNT_OF(stalls); stall++)
        if (reading(measured, stall->metric) > reading(measured, longest->metric))
            longest = stall;
    return longest;
}

static struct phrase evidence(const json_t *entry, const json_t *measured, enum limit limit) {
    const struct stall *stall = main_stall(measured);
    double conflicts = reading(measured, METRIC_BANK_CONFLICTS);
    switch (limit) {
    case LIMIT_SPILLS:
        return spill_evidence(measured);
    case LIMIT_CONFLICTS:
        return phrase_format("%s of them take %.0f%% of the cycles that it spends on shared memory",
                             amount_text(conflicts, "").text,
                             fmin(100, 100 * conflicts / reading(measured, METRIC_SHARED_WAVEFRONTS)));
    case LIMIT_UNCOALESCED_LOADS:
    case LIMIT_UNCOALESCED_STORES:
        return coalescing_evidence(measured, limit == LIMIT_UNCOALESCED_LOADS);
    case LIMIT_DIVERGENCE:
        return phrase_format("an instruction runs in %.1f of a warp's 32 lanes",
                             reading(measured, METRIC_ACTIVE_LANES));
    case LIMIT_IDLE_MULTIPROCESSORS:
    case LIMIT_FEW_WARPS:
        return occupancy_evidence(entry, measured, limit == LIMIT_IDLE_MULTIPROCESSORS);
    case LIMIT_LATENCY:
        return reading(measured, stall->metric) >= 10 ? phrase_format("its warps wait %s %.0f%% of the time",
                                                                      stall->cause, reading(measured, stall->metric))
                                                      : (struct phrase){""};
    default:
        return (struct phrase){""};
    }
}

/* Empty if the counters do not give the unit's rate. */
static struct phrase rate_text(const json_t *measured, enum unit unit) {
    double time_s = 1e-6 * field_number(measured, "time_us");
    double peak = reading(measured, METRIC_DRAM_PEAK), share = reading(measured, METRIC_DRAM_USE) / 100;
    double operations = unit == UNIT_FMA || unit == UNIT_FP64 ? floating_operations(measured, unit == UNIT_FP64) : NAN;
    if (unit == UNIT_DRAM && peak > 0)
        return phrase_format(" (%s of %s)", amount_text(share * peak, "B/s").text, amount_text(peak, "B/s").text);
    if (operations > 0 && time_s > 0)
        return phrase_format(" (%s)", amount_text(operations / time_s, "FLOP/s").text);
    return (struct phrase){""};
}

static void explain_limit(const json_t *entry, const char *role, const json_t *measured, json_t *paragraphs) {
    struct diagnosis diagnosis = diagnose(measured);
    if (!diagnosis.limit)
        return;
    struct phrase why = evidence(entry, measured, diagnosis.limit), rate = rate_text(measured, diagnosis.busiest);
    double percent = 100 * diagnosis.profile.use[diagnosis.busiest];
    bool is_arithmetic = diagnosis.busiest > UNIT_LOAD_STORE;
    if (diagnosis.limit == LIMIT_UNIT)
        return paragraph_begin(paragraphs, "The %s is limited by %s%s, at %.0f%% of the device's peak%s.", role,
                               is_arithmetic ? "arithmetic: " : "", diagnosis.name, percent, rate.text);
    paragraph_begin(paragraphs, "The %s is limited by %s%s%s.", role, diagnosis.name, *why.text ? ": " : "", why.text);
    paragraph_extend(paragraphs, "Nearest to the device's peak is %s, at %.0f%%%s.", unit_name(diagnosis.busiest),
                     percent, rate.text);
}

static const struct work {
    enum unit unit;
    enum metric parts[2]; /* METRIC_COUNT for none */
    const char *noun;
} works[] = {
    {UNIT_DRAM, {METRIC_DRAM_READ, METRIC_DRAM_WRITTEN}, "the traffic to device memory"},
    {UNIT_L2, {METRIC_L2_BYTES, METRIC_COUNT}, "the traffic through L2"},
    {UNIT_L1, {METRIC_LOAD_SECTORS, METRIC_STORE_SECTORS}, "the sectors of global memory"},
    {UNIT_L1, {METRIC_SHARED_WAVEFRONTS, METRIC_COUNT}, "the cycles on shared memory"},
    {UNIT_ISSUE, {METRIC_INSTRUCTIONS, METRIC_COUNT}, "the instructions"},
};

static double amount_of(const json_t *measured, const struct work *work) {
    return reading(measured, work->parts[0]) + (work->parts[1] == METRIC_COUNT ? 0 : reading(measured, work->parts[1]));
}

/* Launches that use no shared memory still count a few of its cycles. */
static bool is_incidental(const json_t *original, const struct work *work) {
    return work->parts[0] == METRIC_SHARED_WAVEFRONTS && !(reading_named(original, STATIC_SHARED_BYTES) > 0);
}

static void explain_savings(const json_t *original, const json_t *best, json_t *paragraphs) {
    struct profile profile = diagnose(original).profile;
    struct phrase savings[COUNT_OF(works)], list = {""};
    size_t count = 0;
    for (const struct work *work = works; work < works + COUNT_OF(works); work++) {
        double share = amount_of(best, work) / amount_of(original, work);
        if (share <= 1 / notable_change && profile.use[work->unit] >= notable_use && !is_incidental(original, work))
            savings[count++] =
                phrase_format("%s%.0f%% of %s", share < 0.01 ? "under " : "", fmax(1, 100 * share), work->noun);
    }
    for (size_t index = 0; index < count; index++)
        phrase_add(&list, "%s%s", list_separator(index, count), savings[index].text);
    if (count)
        paragraph_extend(paragraphs, "Beside the original it needs %s.", list.text);
}

void explain_limits(const json_t *entry, json_t *paragraphs) {
    const json_t *original = json_object_get(entry, "original"), *best = json_object_get(entry, "best");
    const char *note = field_text(entry, "counters_note");
    explain_limit(entry, "original", original, paragraphs);
    if (!diagnose(best).limit) {
        paragraph_begin(paragraphs, "There are no counters to tell what limits %s%s%s.",
                        entry_has_winner(entry) ? "the winner" : "it", *note ? ": " : "", note);
    } else if (entry_has_winner(entry)) {
        explain_limit(entry, "winner", best, paragraphs);
        explain_savings(original, best, paragraphs);
    }
}

static const char *unit_advice(enum unit unit) {
    static const char *const advice[UNIT_COUNT] = {
        [UNIT_DRAM] = "move fewer bytes: use smaller types, or fuse this kernel with a neighbour",
        [UNIT_L2] = "reuse more within a block: larger tiles, or data kept in shared memory or registers",
        [UNIT_L1] = "reuse more in registers, such as by computing several results in each thread",
        [UNIT_LOAD_STORE] = "use fewer and wider loads and stores, or keep more in registers",
        [UNIT_FP64] = "use float wherever its precision will do, literals included",
        [UNIT_SPECIAL] = "save divisions, conversions and transcendental functions",
        [UNIT_ALU] = "simplify the index computations and conditions, or move them out of loops",
        [UNIT_ISSUE] = "save instructions: unroll, use wider loads, or give each thread more items",
    };
    return advice[unit] ?: "do fewer operations, or do them in a lower precision";
}

static const char *advice_for(const json_t *entry, const json_t *measured, const struct diagnosis *diagnosis) {
    switch (diagnosis->limit) {
    case LIMIT_SPILLS:
        return "allow more registers (__launch_bounds__), keep fewer values live, and index local arrays by constants";
    case LIMIT_CONFLICTS:
        return "pad the rows of the shared array, with the padding as a param, or spread its atomics over more words";
    case LIMIT_UNCOALESCED_LOADS:
    case LIMIT_UNCOALESCED_STORES:
        return "let neighbouring threads use neighbouring addresses, by another layout or through shared memory";
    case LIMIT_DIVERGENCE:
        return "group the work so that the 32 threads of a warp all have some, and take the same branches";
    case LIMIT_IDLE_MULTIPROCESSORS:
    case LIMIT_FEW_WARPS:
        return occupancy_advice(entry, measured);
    case LIMIT_LATENCY:
        return main_stall(measured)->advice;
    default:
        return unit_advice(diagnosis->busiest);
    }
}

void explain_next_step(const json_t *entry, json_t *paragraphs) {
    const json_t *best = json_object_get(entry, "best");
    struct diagnosis diagnosis = diagnose(best);
    bool is_at_peak = diagnosis.limit == LIMIT_UNIT && unit_is_saturated(&diagnosis.profile, diagnosis.busiest);
    if (diagnosis.limit)
        paragraph_begin(paragraphs, "%sTo go faster, %s.",
                        is_at_peak ? "The hardware has little more to give for this work. " : "",
                        advice_for(entry, best, &diagnosis));
}
