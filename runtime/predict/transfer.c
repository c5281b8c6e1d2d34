/* A time is split into the launch's own, the time that its data need through DRAM, and the rest, which is put down to
 * the multiprocessors. The last two overlap as under a roofline with a rounded corner. Each scales with its unit. */
#include "predict/transfer.h"

#include <math.h>

static const double launch_us = 3, attainable_bandwidth = 0.9, corner_sharpness = 2;
/* A launch may use a small part of its allocations. Then its instructions tell: one access costs about as many others.
 */
static const double most_overrun = 1.25, access_cost = 16;
/* Of GPUs that differ at all, and of those whose multiprocessors are of another design or unknown. */
static const double other_model_distance = 0.3, other_design_distance = 2;

static bool is_known(const struct hardware *hardware) {
    return hardware->clock_hz > 0 && hardware->bytes_per_s > 0 && hardware->capacity.multiprocessors > 0;
}

/* As the trials do, this takes data of up to half of L2 to stay there. */
static double dram_us(double bytes, const struct hardware *hardware) {
    return bytes > hardware->cache_bytes / 2 ? 1e6 * bytes / (attainable_bandwidth * hardware->bytes_per_s) : 0;
}

static double share_of_accesses(const struct traits *traits) {
    double share =
        traits_share(traits, TRAIT_LOADS) + traits_share(traits, TRAIT_STORES) + traits_share(traits, TRAIT_ATOMICS);
    return traits->of[TRAIT_INSTRUCTIONS] ? access_cost * share / (1 + (access_cost - 1) * share) : 0.5;
}

/* Fewer blocks than multiprocessors gain nothing from more, and half as many warps lose about a third. */
static double work_rate(const struct traits *traits, const struct hardware *hardware) {
    double blocks = traits->of[TRAIT_BLOCKS] > 0 ? traits->of[TRAIT_BLOCKS] : INFINITY;
    double busy = fmin(hardware->capacity.multiprocessors, blocks);
    double resident = fmax(fmin(traits_resident_blocks(traits, hardware->capacity), blocks / busy), 1);
    double cycles = 1 + fmin(traits_share(traits, TRAIT_DOUBLES), 1) * (fmax(hardware->double_cost, 1) - 1);
    return hardware->clock_hz * busy * sqrt(resident) / cycles;
}

double transfer_time_us(const struct sample *sample, const struct situation *from, const struct hardware *to) {
    const struct hardware *source = &from->hardware;
    if (hardware_is_same(source, to) || !is_known(source) || !is_known(to))
        return sample->time_us;
    double fixed_us = fmin(launch_us, sample->time_us / 2), body_us = sample->time_us - fixed_us;
    double bytes = situation_value(from, SIZE_BYTES), share = dram_us(bytes, source) / body_us;
    double moved = share > most_overrun ? share_of_accesses(&sample->traits) / share : 1 / fmax(share, 1);
    double rest_us = body_us * pow(fmax(1 - pow(moved * share, corner_sharpness), 0), 1 / corner_sharpness);
    rest_us *= work_rate(&sample->traits, source) / work_rate(&sample->traits, to);
    return fixed_us + pow(pow(rest_us, corner_sharpness) + pow(moved * dram_us(bytes, to), corner_sharpness),
                          1 / corner_sharpness);
}

static double gap(double left, double right) {
    return fabs(log(fmax(left, 1) / fmax(right, 1)));
}

double transfer_distance(const struct hardware *left, const struct hardware *right) {
    if (hardware_is_same(left, right))
        return 0;
    if (!is_known(left) || !is_known(right))
        return other_model_distance + other_design_distance;
    return other_model_distance + (left->architecture == right->architecture ? 0 : other_design_distance) +
           gap(left->capacity.multiprocessors, right->capacity.multiprocessors) +
           (gap(left->clock_hz, right->clock_hz) + gap(left->bytes_per_s, right->bytes_per_s) +
            gap(left->cache_bytes, right->cache_bytes)) /
               2;
}
