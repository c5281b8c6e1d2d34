#include "runners/supply.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

static const struct workshop *workshop_of(struct supply *supply) {
    if (!supply->workshop.recipe)
        variant_open_workshop(&supply->workshop, supply->meeting, supply->settings->folder.text);
    return &supply->workshop;
}

/* A retune believes only the errors of its own run. */
static bool find_error(struct supply *supply, size_t point, struct phrase *error) {
    bool is_believed = supply->settings->mode != MODE_RETUNE || compiler_has_finished(supply->compiler, point);
    return compiler_gave_up_on(supply->compiler, point, error) ||
           (is_believed && workshop_find_error(workshop_of(supply), point, error));
}

void supply_examine(struct supply *supply, size_t point, struct candidate *candidate) {
    struct phrase error;
    candidate->lacks_code =
        candidate->is_on_demand && !workshop_has_code(workshop_of(supply), point) && !find_error(supply, point, &error);
}

const struct variant_code *supply_open(struct supply *supply, size_t point, struct candidate *candidate) {
    if (supply->code.file.contents.bytes && supply->code_point == point)
        return &supply->code;
    variant_code_close(&supply->code);
    supply->code_point = point;
    if (variant_code_open(&supply->code, workshop_of(supply), supply->meeting, point, &candidate->detail))
        return &supply->code;
    if (*candidate->detail.text)
        candidate->status = supply->code.failure ? STATUS_SKIPPED : STATUS_INFEASIBLE;
    else if (find_error(supply, point, &candidate->detail))
        candidate->status = STATUS_COMPILE_ERROR;
    else
        candidate->lacks_code = true;
    return NULL;
}

static bool add_cubins(void *context, const char *bytes, size_t size) {
    struct supply *supply = context;
    const char *marker = supply->meeting->call->kernel_name(supply->meeting->call->marker), *end = bytes + size;
    if (!marker || !memmem(bytes, size, marker, strlen(marker)))
        return true;
    for (const char *at = bytes; (at = memmem(at, end - at, ELFMAG, SELFMAG)); at += SELFMAG) {
        struct cubin cubin, *added = cubin_open(&cubin, at, end - at) ? LIST_ADD(supply->program_code) : NULL;
        if (added)
            *added = cubin;
    }
    return true;
}

static void read_program(struct supply *supply, const void *kernel) {
    const struct gputune_call *call = supply->meeting->call;
    if (supply->has_read_program)
        return;
    CUfunction function = call->kernel_function(kernel);
    if (function_attribute(function, CU_FUNC_ATTRIBUTE_PTX_VERSION) ==
        function_attribute(function, CU_FUNC_ATTRIBUTE_BINARY_VERSION)) {
        struct object object = meeting_code(supply->meeting);
        object_each_fat_binary(&object, add_cubins, supply);
    }
    supply->has_read_program = true;
}

/* Equal for kernels of the program whose machine code is the same for every architecture. Code that is compressed, or
 * that the driver made from PTX, is equal only to itself. */
static struct digest identity_in_program(struct supply *supply, const void *kernel) {
    const char *name = supply->meeting->call->kernel_name(kernel) ?: "";
    struct digest identity = {0};
    struct cubin_kernel found;
    read_program(supply, kernel);
    LIST_EACH (cubin, supply->program_code)
        if (cubin_read_kernel(cubin, name, &found))
            digest_add(&identity, &found.identity, sizeof found.identity);
    return digest_equal(identity, (struct digest){0}) ? (struct digest){(uintptr_t)kernel, 0} : identity;
}

void supply_inspect(struct supply *supply, size_t point, const struct gputune_launch *launch,
                    struct candidate *candidate) {
    const struct gputune_call *call = supply->meeting->call;
    struct digest identity = variant_operands(launch), written = variant_operands(call->written), code;
    if (candidate->is_on_demand) {
        if (!supply_open(supply, point, candidate))
            return;
        candidate->resources = supply->code.file.kernel.resources;
        candidate->detail = device_refusal(supply->meeting->device, candidate->resources, launch);
        candidate->status = *candidate->detail.text ? STATUS_INFEASIBLE : STATUS_OK;
        code = supply->code.file.kernel.identity;
    } else {
        bool is_clone = launch->kernel != call->written->kernel;
        code = is_clone ? identity_in_program(supply, launch->kernel) : (struct digest){0};
        if (is_clone && digest_equal(code, identity_in_program(supply, call->written->kernel)))
            code = (struct digest){0};
        candidate->is_original = digest_equal(code, (struct digest){0}) && digest_equal(identity, written);
    }
    digest_add(&identity, &code, sizeof code);
    candidate->identity = identity.low;
}

/* Of the cubins for several architectures, the one that has the loaded kernel's registers is most likely its own. */
static struct traits traits_in_program(struct supply *supply, const void *kernel) {
    const struct gputune_call *call = supply->meeting->call;
    const char *name = call->kernel_name(kernel) ?: "";
    struct resources resources = function_resources(call->kernel_function(kernel));
    struct traits traits = {0};
    struct cubin_kernel found;
    read_program(supply, kernel);
    LIST_EACH (cubin, supply->program_code)
        if (cubin_read_kernel(cubin, name, &found) &&
            (!traits.of[TRAIT_INSTRUCTIONS] || found.resources.registers == resources.registers))
            traits = found.traits;
    traits_set_resources(&traits, resources);
    return traits;
}

struct traits supply_traits(struct supply *supply, size_t point, const struct gputune_launch *launch) {
    struct traits traits = {0};
    if (point == POINT_ORIGINAL || !variant_is_on_demand(supply->meeting, point))
        traits = traits_in_program(supply, launch->kernel);
    else if (supply_open(supply, point, &(struct candidate){0}))
        traits = supply->code.file.kernel.traits;
    traits.of[TRAIT_BLOCKS] = (float)volume_of(launch->grid);
    traits.of[TRAIT_THREADS] = (float)volume_of(launch->block);
    traits.of[TRAIT_SHARED_BYTES] += (float)launch->shared_bytes;
    return traits;
}

bool supply_order(struct supply *supply, size_t point) {
    if (!supply->compiler)
        supply->compiler =
            compiler_create(workshop_of(supply), supply->builder_program, supply->settings, supply->obstacle);
    return supply->compiler ? compiler_order(supply->compiler, point) : obstruct_no_memory(supply->obstacle);
}

void supply_destroy(struct supply *supply) {
    compiler_destroy(supply->compiler);
    variant_code_close(&supply->code);
    free(supply->program_code.items);
}
