#include "runners/variant.h"

#include "compile/winners.h"
#include "system/guard.h"

struct description {
    const struct meeting *meeting;
    size_t point;
    struct gputune_launch *launch;
    const char *refusal;
};

struct object meeting_code(const struct meeting *meeting) {
    return meeting->saved ? meeting->saved->code : object_holding(meeting->call->marker);
}

void variant_numbers(const struct space *space, size_t point, long long numbers[GPUTUNE_MOST_PARAMS]) {
    for (unsigned param = 0; param < space->param_count; param++)
        numbers[param] = space_value(space, point, param)->number;
}

int variant_combination(const struct meeting *meeting, size_t point) {
    const struct gputune_recipe *recipe = meeting->call->recipe;
    int built = recipe && point != POINT_ORIGINAL ? winners_find(recipe, &meeting->space, point) : GPUTUNE_ORIGINAL;
    return built == GPUTUNE_ORIGINAL ? space_combination(&meeting->space, point) : built;
}

static bool keeps_code(const struct meeting *meeting, size_t point) {
    const struct gputune_recipe *recipe = meeting->call->recipe;
    return space_keeps_values(&meeting->space, point,
                              recipe ? recipe->code_params : space_compiled_params(&meeting->space));
}

bool variant_is_on_demand(const struct meeting *meeting, size_t point) {
    const struct gputune_recipe *recipe = meeting->call->recipe;
    return recipe && !keeps_code(meeting, point) && winners_find(recipe, &meeting->space, point) == GPUTUNE_ORIGINAL;
}

static void describe_unguarded(void *context) {
    struct description *description = context;
    const struct meeting *meeting = description->meeting;
    long long numbers[GPUTUNE_MOST_PARAMS];
    variant_numbers(&meeting->space, description->point, numbers);
    description->refusal = meeting->call->describe(
        meeting->call->context, variant_combination(meeting, description->point), numbers, description->launch);
}

static bool describe(const struct meeting *meeting, size_t point, struct gputune_launch *launch,
                     struct phrase *refusal) {
    struct description description = {meeting, point, launch, NULL};
    struct phrase cause;
    bool has_returned = guard_run(meeting->call, describe_unguarded, &description, &cause);
    if (!has_returned)
        *refusal = phrase_format("its host code %s", cause.text);
    else if (description.refusal)
        *refusal = phrase_format("%s", description.refusal);
    return has_returned && !description.refusal;
}

static struct digest digest_of_operands(const struct gputune_launch *launch, unsigned most_arguments) {
    struct digest digest = {launch->shared_bytes, 0};
    digest_add(&digest, launch->grid, sizeof launch->grid);
    digest_add(&digest, launch->block, sizeof launch->block);
    for (unsigned index = 0; index < launch->argument_count && index < most_arguments; index++)
        digest_add(&digest, launch->bytes + launch->arguments[index].offset, launch->arguments[index].size);
    return digest;
}

struct digest variant_operands(const struct gputune_launch *launch) {
    return digest_of_operands(launch, GPUTUNE_MOST_ARGUMENTS);
}

bool original_is_recomputed(const struct meeting *meeting) {
    struct gputune_launch launch;
    struct phrase refusal;
    return describe(meeting, POINT_ORIGINAL, &launch, &refusal) &&
           digest_equal(digest_of_operands(&launch, launch.argument_count),
                        digest_of_operands(meeting->call->written, launch.argument_count));
}

size_t volume_of(const unsigned sides[3]) {
    return (size_t)sides[0] * sides[1] * sides[2];
}

uint64_t variant_signature(const struct meeting *meeting, struct gputune_launch *launch) {
    launch->instance = NULL; /* it names the clone, which the config does already */
    return meeting->is_of_class ? 1
                                : shape_of(launch, &meeting->space, &(struct primes){0}, address_locate).exact.low | 1;
}

static void identify(const struct meeting *meeting, size_t point, struct gputune_launch *launch,
                     struct candidate *candidate) {
    const struct gputune_launch *written = meeting->call->written;
    if (meeting->call->site->is_region) {
        candidate->is_original = space_keeps_values(&meeting->space, point, ~0U);
        candidate->identity = point;
    } else {
        struct digest identity = variant_operands(launch);
        candidate->is_original = !candidate->is_on_demand && digest_equal(identity, variant_operands(written)) &&
                                 (launch->kernel == written->kernel || keeps_code(meeting, point));
        candidate->blocks = volume_of(launch->grid);
        candidate->threads = volume_of(launch->block);
        candidate->dynamic_shared_bytes = launch->shared_bytes;
        digest_add_number(&identity, (uintptr_t)launch->kernel);
        candidate->identity = identity.low;
    }
    candidate->signature =
        meeting->saved ? saved_launch_of(meeting->saved, point)->signature : variant_signature(meeting, launch);
}

static enum status describe_saved(const struct saved *saved, size_t point, struct gputune_launch *launch,
                                  struct phrase *refusal) {
    const struct saved_launch *packed = saved_launch_of(saved, point);
    if (packed->status == STATUS_OK)
        saved_unpack(saved, packed, launch);
    else
        *refusal = phrase_format("%s", packed->refusal);
    return packed->status;
}

enum status variant_describe(const struct meeting *meeting, size_t point, struct gputune_launch *launch,
                             struct phrase *refusal) {
    if (meeting->saved)
        return describe_saved(meeting->saved, point, launch, refusal);
    const struct gputune_combination *combination =
        &meeting->call->site->combinations[variant_combination(meeting, point)];
    if (combination->failed_requirement) {
        *refusal = phrase_format("requires %s", combination->failed_requirement);
        return STATUS_INFEASIBLE;
    }
    if (combination->compile_error) {
        *refusal = phrase_format("%s", combination->compile_error);
        return STATUS_COMPILE_ERROR;
    }
    return describe(meeting, point, launch, refusal) ? STATUS_OK : STATUS_INFEASIBLE;
}

bool variant_is_allowed(const struct meeting *meeting, size_t point, struct gputune_launch *launch) {
    struct phrase refusal;
    return variant_describe(meeting, point, launch, &refusal) == STATUS_OK &&
           (meeting->call->site->is_region || !*device_refusal(meeting->device, (struct resources){0}, launch).text);
}

struct candidate variant_examine(const struct meeting *meeting, size_t point, struct gputune_launch *launch) {
    struct candidate candidate = {0};
    candidate.status = variant_describe(meeting, point, launch, &candidate.detail);
    if (candidate.status != STATUS_OK)
        return candidate;
    candidate.is_on_demand = variant_is_on_demand(meeting, point);
    if (!meeting->call->site->is_region) {
        if (!candidate.is_on_demand)
            candidate.resources = function_resources(meeting->call->kernel_function(launch->kernel));
        candidate.detail = device_refusal(meeting->device, candidate.resources, launch);
    }
    if (*candidate.detail.text)
        candidate.status = STATUS_INFEASIBLE;
    else
        identify(meeting, point, launch, &candidate);
    return candidate;
}
