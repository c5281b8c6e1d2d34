#include "capture/reach.h"

#include "capture/object.h"
#include "capture/variables.h"
#include "core/element.h"
#include "system/guard.h"
#include "system/host_memory.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCKS = 4096 };

static struct block *add_block(struct reach *reach, struct extent extent) {
    if (reach->capture->blocks.count == MOST_BLOCKS) {
        obstruct(reach->obstacle, OBSTACLE_MACHINE, "the launch reaches more than %d allocations", MOST_BLOCKS);
        return NULL;
    }
    struct block *block = LIST_ADD(reach->capture->blocks);
    if (block)
        block->extent = extent;
    else
        obstruct_no_memory(reach->obstacle);
    return block;
}

static struct root *add_root(struct reach *reach, struct block *block, struct root root, const char *name) {
    struct root *added = LIST_ADD(reach->capture->roots);
    if (!added) {
        obstruct_no_memory(reach->obstacle);
        return NULL;
    }
    *added = root;
    added->block = block - reach->capture->blocks.items;
    added->end = block->extent.begin + block->extent.size;
    snprintf(added->name, sizeof added->name, "%s", name);
    block->may_hold_pointers |= root.type == GPUTUNE_OPAQUE || root.type == GPUTUNE_UINT64;
    return added;
}

/* The driver tells nothing of the heap of device malloc(). It lies among the addresses that the process has reserved.
 */
static void refuse_device_heap(struct reach *reach, uint64_t address) {
    if (!reach_may_be_address(reach, address))
        return;
    if (!reach->has_looked_for_heap) {
        struct object object = object_holding(reach->call->marker);
        reach->has_device_heap = object_uses_device_heap(&object, NULL);
    }
    reach->has_looked_for_heap = true;
    if (reach->has_device_heap && !host_memory_is_readable(address))
        obstruct(reach->obstacle, OBSTACLE_MACHINE,
                 "it reaches memory from malloc or new in device code, which trials can neither copy nor restore; "
                 "allocate that with cudaMalloc");
}

/* Null if the address is not the GPU's. A new block gets `name` and `type`, unless the name is null and the caller adds
 * a root. */
static struct block *reach_address(struct reach *reach, uint64_t address, const char *name, enum gputune_type type) {
    struct extent allocation;
    if (!address_find_allocation(address, &allocation)) {
        refuse_device_heap(reach, address);
        return NULL;
    }
    if (reach->call->site->is_region && address_is_of_another_gpu(allocation.begin))
        obstruct(reach->obstacle, OBSTACLE_MACHINE,
                 "the region reaches memory of another GPU; narrow it to the work of one");
    LIST_EACH (block, reach->capture->blocks)
        if (!block->global_name && block->extent.begin == allocation.begin)
            return block;
    struct block *block = add_block(reach, allocation);
    if (block && name)
        add_root(reach, block, (struct root){.address = allocation.begin, .kind = ROOT_FOUND, .type = type}, name);
    return block;
}

bool reach_root(struct reach *reach, struct root root, const char *name) {
    struct block *block = reach_address(reach, root.address, NULL, root.type);
    if (block)
        add_root(reach, block, root, name);
    return block;
}

static void reach_argument(struct reach *reach, unsigned index) {
    const struct gputune_launch *launch = reach->call->written;
    const struct gputune_argument *argument = &launch->arguments[index];
    if (!argument->is_pointer && argument->type != GPUTUNE_OPAQUE && argument->type != GPUTUNE_UINT64)
        return;
    for (size_t offset = 0; offset < argument->size; offset += sizeof(uint64_t)) {
        struct root root = {.address = argument_word(launch, argument, offset),
                            .kind = argument->is_writable || !argument->is_pointer ? ROOT_WRITABLE : ROOT_READ_ONLY,
                            .type = argument->is_pointer ? argument->type : GPUTUNE_OPAQUE};
        struct phrase name = argument_name(launch, index);
        reach_root(reach, root,
                   argument->is_pointer ? name.text
                                        : phrase_format("the pointer at byte %zu of %s", offset, name.text).text);
    }
}

static bool obstruct_search(struct reach *reach, CUresult code) {
    return obstruct(reach->obstacle, OBSTACLE_MACHINE, "cannot find the memory that the site reaches: %s",
                    driver_error(code));
}

static bool try_global_name(void *context, const char *name, size_t name_size) {
    struct reach *reach = context;
    CUdeviceptr address;
    size_t size;
    CUresult code = driver.cuModuleGetGlobal(&address, &size, reach->module, name);
    if (code)
        return code == CUDA_ERROR_NOT_FOUND || code == CUDA_ERROR_INVALID_VALUE || obstruct_search(reach, code);
    LIST_EACH (block, reach->capture->blocks)
        if (block->extent.begin == address && block->global_name)
            return true;
    struct block *block = add_block(reach, (struct extent){address, size});
    if (!block || !shared_file_append(&reach->capture->file, name, name_size, &block->global_name))
        return obstruct_no_memory(reach->obstacle);
    const struct gputune_global *global = reach->global;
    block->host_address = global && global->host_address ? global->host_address() : NULL;
    return add_root(
        reach, block,
        (struct root){.address = address, .kind = ROOT_WRITABLE, .type = global ? global->type : GPUTUNE_OPAQUE},
        global ? global->name : name);
}

/* The compiler's own variables, such as tables of virtual functions, hold addresses of this process's code. */
static bool try_any_name(void *reach, const char *name, size_t name_size) {
    bool is_compilers = !strncmp(name, "_ZT", 3) || (!strncmp(name, "__", 2) && strncmp(name, "__nv_static_", 12) != 0);
    return is_compilers || try_global_name(reach, name, name_size);
}

static bool find_module(struct reach *reach) {
    const struct gputune_call *call = reach->call;
    CUresult code =
        reach->module ? CUDA_SUCCESS : function_module(call->kernel_function(call->written->kernel), &reach->module);
    return !code || obstruct_search(reach, code);
}

/* Asking the program's runtime for a variable that the compiler dropped would set the program's error, so the driver
 * is asked instead, for each name that the variable may have there. Of a kernel in another file gtpp has seen no names.
 */
static void reach_globals(struct reach *reach) {
    const struct gputune_call *call = reach->call;
    struct object object = object_holding(call->marker);
    for (reach->global = call->globals; reach->global; reach->global = reach->global->next)
        if (strcmp(reach->global->code_key, call->site->code_key) == 0 && find_module(reach) &&
            try_global_name(reach, reach->global->name, strlen(reach->global->name) + 1))
            object_each_mangled_name(&object, reach->global->name, try_global_name, reach);
    if (call->site->kernel_is_elsewhere && find_module(reach))
        object_each_identifier(&object, try_any_name, reach);
}

static void on_section(void *context, const struct gputune_section *section) {
    struct reach *reach = context;
    struct root root = {.address = (uintptr_t)section->begin,
                        .kind = section->is_scratch ? ROOT_SCRATCH : ROOT_OUT,
                        .type = section->type};
    uint64_t offset;
    struct block *block = capture_global_at(reach->capture, section->begin, &offset);
    if (block)
        root.address = block->extent.begin + offset;
    else
        block = reach_address(reach, root.address, NULL, root.type);
    reach->capture->has_out |= !section->is_scratch;
    if (!block && section->begin && section->bytes && reach->call->site->is_region)
        variables_add_section(reach, section);
    else if (!block && section->begin && section->bytes)
        obstruct(reach->obstacle, OBSTACLE_MACHINE, "%s(%s) is not in GPU memory",
                 section->is_scratch ? "scratch" : "out", section->name);
    struct root *added = block ? add_root(reach, block, root, section->name) : NULL;
    if (added && section->bytes > (long long)(added->end - added->address))
        obstruct(reach->obstacle, OBSTACLE_MACHINE, "%s(%s) runs %lld bytes past the end of its allocation",
                 section->is_scratch ? "scratch" : "out", section->name,
                 section->bytes - (long long)(added->end - added->address));
    else if (added && section->bytes >= 0)
        added->end = added->address + section->bytes;
}

static struct block *reach_reference_argument(struct reach *reach, const void *pointer, enum gputune_type type) {
    uint64_t offset;
    return capture_global_at(reach->capture, pointer, &offset)
               ?: reach_address(reach, (uintptr_t)pointer, "an argument of the reference", type);
}

/* Memory of unknown type is searched for pointers, and two neighbouring indices can look like one. */
static void on_pointer_type(void *reach, const void *pointer, enum gputune_type type) {
    reach_reference_argument(reach, pointer, type);
}

static void *on_reference_pointer(void *reach, const void *pointer) {
    struct block *block = reach_reference_argument(reach, pointer, GPUTUNE_OPAQUE);
    if (block)
        block->is_named_by_reference = true;
    return (void *)pointer;
}

static void on_reference_value(void *context, void *bytes, size_t size, int may_change) {
    for (size_t index = 0; may_change && index < size / sizeof(uint64_t); index++)
        on_reference_pointer(context, (const void *)(uintptr_t)element_bits(GPUTUNE_UINT64, bytes, index));
}

static void list_clauses(void *context) {
    const struct gputune_call *call = ((struct reach *)context)->call;
    struct gputune_services services = {
        context, false, on_section, on_reference_pointer, on_reference_value, variables_add, on_pointer_type};
    if (call->site->is_region)
        call->list_variables(call->context, &services);
    call->list_sections(call->context, &services);
    if (call->site->reference_key)
        call->run_reference(call->context, &services);
}

/* The host also holds what it compares, or the file that it writes. */
static bool has_room(struct reach *reach, size_t first_uncopied) {
    const struct capture *capture = reach->capture;
    struct footprint all = capture_footprint(capture, 0);
    if (!capture->most_saved_bytes && !capture_fits_gpu(capture, reach->call->site->is_region, reach->obstacle))
        return false;
    if (capture->most_saved_bytes && (double)all.total > capture->most_saved_bytes)
        return obstruct(reach->obstacle, OBSTACLE_MACHINE,
                        "the launch reaches at least %.1f MB, and GPUTUNE_CAPTURE_MB is %g", 1e-6 * (double)all.total,
                        1e-6 * capture->most_saved_bytes);
    uint64_t available = host_memory_available(),
             needed = capture_footprint(capture, first_uncopied).total + all.total + all.largest;
    return available >= needed ||
           obstruct(reach->obstacle, OBSTACLE_BUSY, "trials need %.2f GB of host memory, and %.2f GB are free",
                    1e-9 * (double)needed, 1e-9 * (double)available);
}

static bool copy_block(struct reach *reach, struct block *block, CUstream stream) {
    struct shared_file *file = &reach->capture->file;
    if (!shared_file_extend(file, block->extent.size, block->extent.begin, &block->contents))
        return obstruct_no_memory(reach->obstacle);
    CUresult code = driver.cuMemcpyAsync((uintptr_t)(file->bytes + block->contents), block->extent.begin,
                                         block->extent.size, stream);
    code = code ?: driver.cuStreamSynchronize(stream);
    return !code ||
           obstruct(reach->obstacle, OBSTACLE_MACHINE, "cannot copy the launch's memory: %s", driver_error(code));
}

static const char *name_of_block(const struct capture *capture, size_t block) {
    LIST_EACH (root, capture->roots)
        if (root->block == block)
            return root->name;
    return "";
}

bool reach_may_be_address(struct reach *reach, uint64_t word) {
    if (word >> 48 || !(word >> 32))
        return false;
    if (!reach->process_ranges.count && !host_memory_ranges(&reach->process_ranges))
        return obstruct(reach->obstacle, OBSTACLE_MACHINE, "cannot read /proc/self/maps");
    return extents_contain(&reach->process_ranges, word);
}

static void follow_pointers(struct reach *reach, size_t index) {
    struct capture *capture = reach->capture;
    struct block holder = capture->blocks.items[index];
    struct phrase name = phrase_format("what %s points to", name_of_block(capture, index));
    struct extent last = {0};
    for (size_t word = 0; word < holder.extent.size / sizeof(uint64_t) && !reach->obstacle->kind; word++) {
        uint64_t address = element_bits(GPUTUNE_UINT64, capture->file.bytes + holder.contents, word);
        if (address - last.begin < last.size || !reach_may_be_address(reach, address))
            continue;
        struct block *target = reach_address(reach, address, name.text, GPUTUNE_OPAQUE);
        if (target) {
            last = target->extent;
            target->is_named_by_reference |= holder.is_named_by_reference;
            capture->blocks.items[index].holds_pointers = true;
        }
    }
}

static void copy_blocks(struct reach *reach) {
    CUstream stream; /* non-blocking, so as not to wait for the program's other streams */
    CUresult code = driver.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    if (code) {
        obstruct(reach->obstacle, OBSTACLE_MACHINE, "cannot copy the launch's memory: %s", driver_error(code));
        return;
    }
    for (size_t index = 0, checked = 0; index < reach->capture->blocks.count && !reach->obstacle->kind; index++) {
        if (index == checked) {
            checked = reach->capture->blocks.count;
            if (!has_room(reach, index))
                break;
        }
        if (copy_block(reach, &reach->capture->blocks.items[index], stream) &&
            reach->capture->blocks.items[index].may_hold_pointers)
            follow_pointers(reach, index);
    }
    (void)driver.cuStreamDestroy(stream);
}

bool reach_memory(struct capture *capture, const struct gputune_call *call, struct obstacle *obstacle) {
    struct reach reach = {.capture = capture, .call = call, .obstacle = obstacle};
    struct phrase cause;
    address_take_failure();
    reach_globals(&reach);
    for (unsigned index = 0; !call->site->is_region && index < call->written->argument_count; index++)
        reach_argument(&reach, index);
    if (!guard_run(call, list_clauses, &reach, &cause))
        obstruct(obstacle, OBSTACLE_MACHINE, "an expression in the directive %s", cause.text);
    if (!obstacle->kind && variables_copy(&reach))
        copy_blocks(&reach);
    CUresult failure = address_take_failure();
    if (failure)
        obstruct_search(&reach, failure);
    free(reach.process_ranges.items);
    free(reach.host_pointers.items);
    return !obstacle->kind;
}
