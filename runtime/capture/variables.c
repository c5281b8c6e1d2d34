#include "capture/variables.h"

#include "core/element.h"
#include <dlfcn.h>

static void add_part(struct reach *reach, struct part part) {
    struct part *added = LIST_ADD(reach->capture->parts);
    if (added)
        *added = part;
    else
        obstruct_no_memory(reach->obstacle);
}

static void reach_pointers_in(struct reach *reach, const struct gputune_variable *variable, const struct part *part) {
    if (part->type != GPUTUNE_OPAQUE && part->type != GPUTUNE_UINT64)
        return;
    for (size_t index = 0; index < part->size / sizeof(uint64_t) && !reach->obstacle->kind; index++) {
        uint64_t word = element_bits(GPUTUNE_UINT64, part->address, index);
        if (word != (uintptr_t)variable->target && reach_may_be_address(reach, word))
            reach_root(reach, (struct root){.address = word, .kind = ROOT_WRITABLE},
                       phrase_format("the pointer at byte %zu of %s", index * sizeof word, variable->name).text);
    }
}

static enum part_role role_of(const struct gputune_variable *variable, enum gputune_trait sealing) {
    return variable->traits & sealing           ? PART_SEALED
           : variable->traits & GPUTUNE_PRIVATE ? PART_RESTORED
                                                : PART_COMPARED;
}

static void add_elements(struct reach *reach, const struct gputune_variable *variable) {
    struct part part = {variable->target,
                        variable->target_size,
                        role_of(variable, GPUTUNE_SEALED_TARGET),
                        variable->target_type,
                        variable->name,
                        variable->address,
                        variable->resize,
                        0};
    /* A view that is private still shows what others read. */
    if (part.role == PART_RESTORED && !variable->resize)
        part.role = PART_COMPARED;
    reach_pointers_in(reach, variable, &part);
    if (!(variable->traits & GPUTUNE_CONST_TARGET))
        add_part(reach, part);
}

static bool may_hide_effects(const struct gputune_variable *pointer) {
    unsigned harmless = GPUTUNE_ONE_OBJECT | GPUTUNE_KEEPS_TARGET | GPUTUNE_CONST_TARGET;
    return pointer->target && !(pointer->traits & GPUTUNE_UNSET) &&
           (pointer->traits & GPUTUNE_HIDES_POINTERS || !(pointer->traits & harmless));
}

static void add_host_pointer(struct reach *reach, const struct gputune_variable *pointer) {
    struct gputune_variable *added = LIST_ADD(reach->host_pointers);
    if (added)
        *added = *pointer;
    else
        obstruct_no_memory(reach->obstacle);
}

/* An object such as a map or a smart pointer keeps its state elsewhere, and what the region calls may change that. */
static void add_hidden_state(struct reach *reach, struct gputune_variable object, const void *bytes, size_t size) {
    bool is_safe = object.traits & GPUTUNE_LEADS_ON ? false : object.traits & (GPUTUNE_KEEPS_TARGET | GPUTUNE_CONST);
    for (size_t index = 0; !is_safe && index < size / sizeof(uint64_t); index++) {
        uint64_t word = element_bits(GPUTUNE_UINT64, bytes, index);
        struct extent allocation;
        Dl_info library;
        object.target = (void *)(uintptr_t)word;
        if (word - (uintptr_t)bytes >= size && reach_may_be_address(reach, word) &&
            address_locate(word, &allocation) != ADDRESS_DEVICE && !dladdr(object.target, &library))
            add_host_pointer(reach, &object);
    }
    object.target = NULL;
    if (!is_safe && object.traits & GPUTUNE_POLYMORPHIC)
        add_host_pointer(reach, &object);
}

void variables_add(void *context, const struct gputune_variable *variable) {
    struct reach *reach = context;
    struct part own = {.address = variable->address,
                       .size = variable->size,
                       .role = role_of(variable, GPUTUNE_SEALED),
                       .type = variable->type,
                       .name = variable->name};
    struct root target = {.address = (uintptr_t)variable->target,
                          .kind = variable->traits & GPUTUNE_CONST_TARGET ? ROOT_READ_ONLY : ROOT_WRITABLE,
                          .type = variable->target_type};
    bool is_on_gpu = reach_root(reach, target, variable->name);
    /* A reference, or a member of a managed object: the GPU's copy has it. */
    if (reach_root(reach, (struct root){.address = (uintptr_t)own.address, .kind = ROOT_FOUND}, variable->name))
        return;
    reach_pointers_in(reach, variable, &own);
    if (variable->traits & GPUTUNE_SEALED && variable->target_size < 0)
        add_hidden_state(reach, *variable, own.address, own.size);
    if (variable->traits & GPUTUNE_SEALED_TARGET && !is_on_gpu)
        add_hidden_state(reach, *variable, variable->target, variable->target_size);
    if (variable->resize && !is_on_gpu)
        own.role = PART_IGNORED;
    if (!(variable->traits & GPUTUNE_CONST))
        add_part(reach, own);
    if (!is_on_gpu && variable->target_size >= 0)
        add_elements(reach, variable);
    else if (!is_on_gpu && may_hide_effects(variable))
        add_host_pointer(reach, variable);
}

static const struct part *part_around(const struct reach *reach, const void *begin, size_t size) {
    const struct part *smallest = NULL;
    LIST_EACH (part, reach->capture->parts)
        if (lies_within(begin, size, part->address, part->size) && (!smallest || part->size < smallest->size))
            smallest = part;
    return smallest;
}

static void exempt(struct reach *reach, const struct part *scratch) {
    LIST_EACH (part, reach->capture->parts) {
        if (!lies_within(part->resize ? part->container : part->address, part->resize ? 1 : part->size,
                         scratch->address, scratch->size))
            continue;
        part->role = part->role == PART_COMPARED ? PART_RESTORED
                     : part->role == PART_SEALED ? PART_IGNORED
                                                 : part->role;
    }
}

void variables_add_section(struct reach *reach, const struct gputune_section *section) {
    const struct part *known = part_around(reach, section->begin, section->bytes < 0 ? 1 : section->bytes);
    struct part part = {.address = (char *)section->begin,
                        .size = section->bytes,
                        .role = section->is_scratch ? PART_RESTORED : PART_COMPARED,
                        .type = section->type,
                        .name = section->name};
    if (section->bytes < 0 && !known) {
        obstruct(reach->obstacle, OBSTACLE_MACHINE, "%s is host memory of unknown length; give that, as in %s[0:n]",
                 section->name, section->name);
        return;
    }
    if (section->bytes < 0)
        part.size = known->address + known->size - part.address;
    if (known && section->is_scratch)
        part.role = PART_IGNORED;
    if (section->is_scratch)
        exempt(reach, &part);
    /* Elements may move, and an object may be more than its bytes: only the part around them knows how to restore them.
     */
    if (!known || section->is_scratch || (!known->resize && section->type != GPUTUNE_OPAQUE))
        add_part(reach, part);
}

/* By a known part; by `scratch`; or by a member that is noted on its own, such as a vector with its pointers. */
static bool is_accounted_for(const struct reach *reach, const struct gputune_variable *pointer) {
    if (part_around(reach, pointer->target, 1))
        return true;
    LIST_EACH (part, reach->capture->parts) {
        if (part->role != PART_IGNORED)
            continue;
        if (lies_within(pointer->address, pointer->size, part->address, part->size) && !pointer->resize)
            return true;
        for (size_t index = 0; pointer->target && index < part->size / sizeof(uint64_t); index++)
            if (lies_within(part->address, part->size, pointer->address, pointer->size) &&
                element_bits(GPUTUNE_UINT64, part->address, index) == (uintptr_t)pointer->target)
                return true;
    }
    return false;
}

bool variables_copy(struct reach *reach) {
    struct capture *capture = reach->capture;
    uint64_t total = 0;
    LIST_EACH (pointer, reach->host_pointers) {
        if (capture->has_out || is_accounted_for(reach, pointer))
            continue;
        return obstruct(
            reach->obstacle, OBSTACLE_MACHINE,
            "'%s' leads to host memory of unknown extent, which trials could not restore; name all that the "
            "region writes with out(...), host memory too, as in out(result, on_host[0:n])",
            pointer->name);
    }
    LIST_EACH (part, capture->parts)
        total += part->size;
    if (total && host_memory_available() < 3 * total)
        return obstruct(reach->obstacle, OBSTACLE_BUSY, "trials need %.2f GB of host memory", 3e-9 * (double)total);
    LIST_EACH (part, capture->parts)
        if (!shared_file_append(&capture->file, part->address, part->size, &part->contents))
            return obstruct_no_memory(reach->obstacle);
    return true;
}
