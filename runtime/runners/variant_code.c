#include "runners/variant_code.h"

#include <stdio.h>
#include <string.h>

/* With the program's own __CUDA_ARCH__, a variant is the same code that the next build would compile in. */
void variant_open_workshop(struct workshop *workshop, const struct meeting *meeting, const char *folder) {
    const struct gputune_call *call = meeting->call;
    int real_version = 10 * meeting->device->major_version + meeting->device->minor_version;
    int virtual_version =
        function_attribute(call->kernel_function(call->written->kernel), CU_FUNC_ATTRIBUTE_PTX_VERSION);
    workshop_open(workshop, call, meeting->space, folder, virtual_version ?: real_version, real_version);
}

struct counterpart_search {
    CUmodule module;
    struct constant_link *link;
    unsigned found_count;
    CUresult failure;
};

static bool try_name(void *context, const char *name, size_t name_size) {
    struct counterpart_search *search = context;
    CUdeviceptr address;
    size_t size;
    if (name_size > sizeof search->link->in_program || strcmp(name, search->link->in_program) == 0)
        return true;
    CUresult code = driver.cuModuleGetGlobal(&address, &size, search->module, name);
    if (code && code != CUDA_ERROR_NOT_FOUND && code != CUDA_ERROR_INVALID_VALUE)
        search->failure = code;
    if (!code && size == search->link->size) {
        memcpy(search->link->in_program, name, name_size);
        search->found_count++;
    }
    return true;
}

/* An unnamed namespace, or a static variable under -rdc, has another name in each compilation. */
static bool find_counterpart(const struct meeting *meeting, const char *identifier, struct constant_link *link,
                             CUresult *failure) {
    const struct gputune_call *call = meeting->call;
    struct counterpart_search search = {.link = link};
    search.failure = function_module(call->kernel_function(call->written->kernel), &search.module);
    if (!search.failure)
        try_name(&search, link->in_variant, strlen(link->in_variant) + 1);
    if (!search.failure && !search.found_count) {
        struct object object = meeting_code(meeting);
        object_each_mangled_name(&object, identifier, try_name, &search);
    }
    *failure = search.failure;
    return !search.failure && search.found_count == 1;
}

static bool link_constant(struct variant_code *code, const struct meeting *meeting, const char *identifier) {
    size_t next = 0, size;
    for (const char *name; (name = cubin_next_variable(&code->file.cubin, identifier, &next, &size));) {
        if (code->module.link_count == MOST_CONSTANTS || strlen(name) >= LONGEST_CONSTANT_NAME)
            return false;
        struct constant_link *link = &code->module.links[code->module.link_count++];
        *link = (struct constant_link){.size = size};
        snprintf(link->in_variant, sizeof link->in_variant, "%s", name);
        if (!find_counterpart(meeting, identifier, link, &code->failure))
            return false;
    }
    return true;
}

bool variant_code_open(struct variant_code *code, const struct workshop *workshop, const struct meeting *meeting,
                       size_t point, struct phrase *refusal) {
    code->failure = CUDA_SUCCESS;
    if (!code_open(&code->file, workshop, point))
        return false;
    code->module.path = code->file.path;
    code->module.seal = code->file.seal;
    code->module.link_count = 0;
    for (const char *const *identifier = workshop->recipe->constants; *identifier; identifier++) {
        if (!link_constant(code, meeting, *identifier)) {
            *refusal = phrase_format("the program's constant %s cannot be copied to it; %s", *identifier,
                                     code->failure ? driver_error(code->failure) : "build with --gputune-compile-in");
            variant_code_close(code);
            return false;
        }
    }
    return true;
}

void variant_code_close(struct variant_code *code) {
    code_close(&code->file);
}
