/* The search's Gaussian process, over the search's features of the params and a few of the compiled code. For a variant
 * that was never compiled, the search's power laws forecast the latter. */
#include "predict/surface.h"

#include "search/features.h"
#include "search/law.h"
#include "search/process.h"
#include <math.h>
#include <stdlib.h>

enum sign { SIGN_OCCUPANCY, SIGN_THREADS, SIGN_REGISTERS, SIGN_SPILLS, SIGN_INSTRUCTIONS, SIGN_ACCESSES, SIGN_COUNT };
_Static_assert(MOST_FEATURES + SIGN_COUNT <= MOST_AXES, "each feature and sign needs an axis");

enum { FIT_STEPS = 24 };
/* A ratio of e^3 in a sign makes two variants as unlike as can be. */
static const float sign_weight = 0.1F, sign_span = 3;
static const struct law_prior sign_prior = {
    .constant = 100, .exponent = 1, .amount_effect = 0.02F, .choice_effect = 0.1F, .noise = 0.01F};
/* The target is the logarithm of the slowdown plus this, which spreads out the fast variants. */
static const double warp_offset = 0.3;

struct surface {
    const struct lesson *lesson;
    lesson_list others;
    struct features features;
    struct law laws[SIGN_COUNT];
    struct process process;
    double target_mean, target_deviation;
};

static float sign_of(const struct traits *traits, struct capacity capacity, enum sign sign) {
    const double values[SIGN_COUNT] = {
        [SIGN_OCCUPANCY] = 64 * traits_occupancy(traits, capacity),
        [SIGN_THREADS] = traits->of[TRAIT_THREADS],
        [SIGN_REGISTERS] = traits->of[TRAIT_REGISTERS],
        [SIGN_SPILLS] = traits->of[TRAIT_LOCAL_BYTES] / 16,
        [SIGN_INSTRUCTIONS] = traits->of[TRAIT_INSTRUCTIONS],
        [SIGN_ACCESSES] = 100 * (traits_share(traits, TRAIT_LOADS) + traits_share(traits, TRAIT_SHARED_ACCESSES)),
    };
    return (float)log1p(values[sign]);
}

static bool has_traits(const struct sample *sample) {
    return sample && sample->point != POINT_ORIGINAL && sample->traits.of[TRAIT_THREADS] > 0;
}

static void fit_laws(struct surface *surface) {
    const struct lesson *lesson = surface->lesson;
    for (enum sign sign = 0; sign < SIGN_COUNT; sign++) {
        struct evidence evidence[MOST_EVIDENCE];
        size_t count = 0, stride = 1 + lesson->samples.count / MOST_EVIDENCE;
        for (const struct sample *sample = lesson->samples.items;
             sample < lesson->samples.items + lesson->samples.count; sample += stride)
            if (has_traits(sample))
                evidence[count++] =
                    (struct evidence){setting_of(surface->features.space, sample->point),
                                      sign_of(&sample->traits, lesson->situation.hardware.capacity, sign)};
        surface->laws[sign] = law_fit(surface->features.space, evidence, count, sign_prior);
    }
}

static void locate(const struct surface *surface, size_t point, float *coordinates) {
    const struct sample *compiled = lesson_sample(surface->lesson, point);
    struct setting setting = setting_of(surface->features.space, point);
    LIST_EACH (other, surface->others)
        compiled = has_traits(compiled) ? compiled : lesson_sample(other, point);
    features_locate(&surface->features, point, coordinates);
    for (enum sign sign = 0; sign < SIGN_COUNT; sign++)
        coordinates[surface->features.count + sign] =
            (has_traits(compiled) ? sign_of(&compiled->traits, surface->lesson->situation.hardware.capacity, sign)
                                  : law_predict(&surface->laws[sign], &setting)) /
            sign_span;
}

static void add_place(struct surface *surface, size_t point, double slowdown) {
    struct process *process = &surface->process;
    float coordinates[MOST_AXES];
    locate(surface, point, coordinates);
    for (unsigned axis = 0; axis < process->axis_count; axis++)
        process->axes[axis].coordinates[process->count] = coordinates[axis];
    process->targets[process->count] = (float)log(slowdown + warp_offset);
    process->known = ++process->count;
}

/* The samples come from the fastest on, with failures last, which count as the slowest. Of too many, the fastest half
 * of those that fit are taken, and the rest at even steps. */
static void add_places(struct surface *surface) {
    const struct lesson *lesson = surface->lesson;
    size_t count = lesson->samples.count, stride = count <= MOST_PLACES ? 1 : 1 + count / (MOST_PLACES / 2);
    double slowest = 0;
    for (size_t at = 0; at < count && surface->process.count < MOST_PLACES; at += at < MOST_PLACES / 2 ? 1 : stride) {
        const struct sample *sample = &lesson->samples.items[at];
        double slowdown = sample->status == STATUS_OK ? log(sample->time_us / lesson->best_us) : slowest;
        slowest = fmax(slowest, slowdown);
        if (sample->point != POINT_ORIGINAL && sample->status != STATUS_DUPLICATE)
            add_place(surface, sample->point, slowdown);
    }
}

struct surface *surface_create(const struct space *space, const struct lesson *lesson, const lesson_list *others) {
    struct surface *surface = calloc(1, sizeof *surface);
    uint64_t random = 0;
    if (!surface || !features_build(&surface->features, space)) {
        surface_destroy(surface);
        return NULL;
    }
    struct process *process = &surface->process;
    surface->lesson = lesson;
    surface->others = *others;
    fit_laws(surface);
    process->axis_count = surface->features.count + (surface->laws[0].is_known ? SIGN_COUNT : 0);
    for (unsigned axis = 0; axis < process->axis_count; axis++)
        process->axes[axis].expected_weight =
            axis < surface->features.count ? surface->features.items[axis].weight : sign_weight;
    add_places(surface);
    struct belief spread = process_standardize(process);
    surface->target_mean = spread.mean;
    surface->target_deviation = spread.deviation;
    process_fit(process, FIT_STEPS, &random);
    return surface;
}

void surface_destroy(struct surface *surface) {
    if (surface)
        features_clear(&surface->features);
    free(surface);
}

struct estimate surface_slowdown(const struct surface *surface, size_t point) {
    const double least_spread = 0.3; /* a few equal times do not show that all are */
    float coordinates[MOST_AXES];
    locate(surface, point, coordinates);
    struct belief belief = process_predict(&surface->process, coordinates, 0);
    double warped = exp(surface->target_mean + surface->target_deviation * belief.mean);
    return (struct estimate){fmax(warped - warp_offset, 0),
                             warped * fmax(surface->target_deviation, least_spread) * belief.deviation};
}
