#include "runners/variant.h"

#include "system/guard.h"

struct description {
    const struct meeting *meeting;
    size_t point;
    struct gputune_launch *launch;
    const char *refusal;
};

void variant_numbers(const struct space *space, size_t point, long long numbers[GPUTUNE_MOST_PARAMS]) {
    for (unsigned param = 0; param < space->param_count; param++)
        numbers[param] = space_value(space, point, param)->number;
}

static void describe_unguarded(void *context) {
    struct description *description = context;
    const struct meeting *meeting = description->meeting;
    long long numbers[GPUTUNE_MOST_PARAMS];
    variant_numbers(&meeting->space, description->point, numbers);
    description->refusal = meeting->call->describe(
        meeting->call->context, space_combination(&meeting->space, description->point), numbers, description->launch);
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

/* All of a launch but its kernel. */
static struct digest digest_of_operands(const struct gputune_launch *launch, unsigned most_arguments) {
    struct digest digest = {launch->shared_bytes, 0};
    digest_add(&digest, launch->grid, sizeof launch->grid);
    digest_add(&digest, launch->block, sizeof launch->block);
    for (unsigned index = 0; index < launch->argument_count && index < most_arguments; index++)
        digest_add(&digest, launch->bytes + launch->arguments[index].offset, launch->arguments[index].size);
    return digest;
}

bool original_is_recomputed(const struct meeting *meeting) {
    struct gputune_launch launch;
    struct phrase refusal;
    return describe(meeting, POINT_ORIGINAL, &launch, &refusal) &&
           digest_equal(digest_of_operands(&launch, launch.argument_count),
                        digest_of_operands(meeting->call->written, launch.argument_count));
}

static bool has_original_values(const struct space *space, size_t point) {
    for (unsigned param = 0; param < space->param_count; param++)
        if (!values_equal(space_value(space, point, param), &space->original_values[param]))
            return false;
    return true;
}

static void identify(const struct meeting *meeting, size_t point, struct gputune_launch *launch,
                     struct candidate *candidate) {
    const struct gputune_launch *written = meeting->call->written;
    if (meeting->call->site->is_region) {
        candidate->is_original = has_original_values(&meeting->space, point);
        candidate->identity = point;
    } else {
        struct digest identity = digest_of_operands(launch, GPUTUNE_MOST_ARGUMENTS);
        candidate->is_original = digest_equal(identity, digest_of_operands(written, GPUTUNE_MOST_ARGUMENTS)) &&
                                 (launch->kernel == written->kernel || space_keeps_code(&meeting->space, point));
        digest_add_number(&identity, (uintptr_t)launch->kernel);
        candidate->identity = identity.low;
    }
    launch->instance = NULL; /* it names the clone, which the config does already */
    candidate->signature =
        meeting->is_of_class ? 1 : shape_of(launch, &meeting->space, &(struct primes){0}, address_locate).exact.low | 1;
}

static struct candidate refuse(enum status status, const char *detail) {
    return (struct candidate){.status = status, .detail = phrase_format("%s", detail)};
}

struct candidate variant_examine(const struct meeting *meeting, size_t point, struct gputune_launch *launch) {
    const struct gputune_combination *combination =
        &meeting->call->site->combinations[space_combination(&meeting->space, point)];
    struct candidate candidate = {.status = STATUS_INFEASIBLE};
    if (combination->failed_requirement)
        return refuse(STATUS_INFEASIBLE, phrase_format("requires %s", combination->failed_requirement).text);
    if (combination->compile_error)
        return refuse(STATUS_COMPILE_ERROR, combination->compile_error);
    if (!describe(meeting, point, launch, &candidate.detail))
        return candidate;
    if (!meeting->call->site->is_region)
        candidate.detail = device_refusal(meeting->device, meeting->call->kernel_function(launch->kernel), launch);
    if (!*candidate.detail.text) {
        candidate.status = STATUS_OK;
        identify(meeting, point, launch, &candidate);
    }
    return candidate;
}
