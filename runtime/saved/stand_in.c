/* A capture that has been read, answering in its program's place. A kernel's handle is its name. */
#include "saved/saved.h"

#include "system/host_memory.h"
#include <stdlib.h>
#include <string.h>

/* The call's functions take no context. */
static __thread CUmodule module;

static const char *kernel_name(const void *kernel) {
    return kernel;
}

static void *kernel_function(const void *kernel) {
    CUfunction function = NULL;
    return driver.cuModuleGetFunction(&function, module, kernel) ? NULL : function;
}

const struct saved_launch *saved_launch_of(const struct saved *saved, size_t point) {
    return point == POINT_ORIGINAL ? &saved->written
                                   : &saved->launches[((const uint32_t *)saved->choices.bytes)[point]];
}

void saved_unpack(const struct saved *saved, const struct saved_launch *packed, struct gputune_launch *launch) {
    const struct saved_argument *layout = (const struct saved_argument *)packed->layout.bytes;
    launch->kernel = packed->kernel;
    launch->instance = saved->instance;
    launch->argument_names = saved->argument_names;
    memcpy(launch->grid, packed->grid, sizeof launch->grid);
    memcpy(launch->block, packed->block, sizeof launch->block);
    launch->shared_bytes = packed->shared_bytes;
    launch->argument_count = packed->layout.size / sizeof *layout;
    for (unsigned index = 0; index < launch->argument_count; index++)
        launch->arguments[index] =
            (struct gputune_argument){layout[index].offset,     layout[index].size,        layout[index].type,
                                      layout[index].is_pointer, layout[index].is_writable, NULL};
    launch->used_bytes = packed->arguments.size;
    if (launch->used_bytes)
        memcpy(launch->bytes, packed->arguments.bytes, launch->used_bytes);
}

static bool has_launch_for_each_point(const struct saved *saved) {
    const struct gputune_site *site = saved->call.site;
    size_t size = space_size(&(struct space){site->params, site->param_count, NULL});
    bool has_all = saved->choices.size == size * sizeof(uint32_t);
    for (size_t point = 0; has_all && point < size; point++)
        has_all = ((const uint32_t *)saved->choices.bytes)[point] < saved->launch_count;
    return has_all;
}

static bool list_global_names(struct saved *saved) {
    size_t count = 0;
    saved->global_names = (const char **)calloc(saved->block_count + 1, sizeof *saved->global_names);
    for (size_t index = 0; saved->global_names && index < saved->block_count; index++)
        if (saved->blocks[index].name)
            saved->global_names[count++] = saved->blocks[index].name;
    saved->code.names = saved->global_names;
    return saved->global_names;
}

bool saved_open(struct saved *saved, const char *path, struct obstacle *obstacle) {
    *saved = (struct saved){0};
    if (!archive_open(&saved->archive, path, obstacle))
        return false;
    saved_transfer((struct node){&saved->archive, saved->archive.description}, saved);
    if (saved->archive.has_failed || !has_launch_for_each_point(saved))
        return obstruct(obstacle, OBSTACLE_MACHINE, "the capture is damaged: its description is not whole");
    saved_unpack(saved, &saved->written, &saved->whole_written);
    saved->call.written = &saved->whole_written;
    saved->call.marker = saved->marker;
    saved->call.kernel_name = kernel_name;
    saved->call.kernel_function = kernel_function;
    return list_global_names(saved) || obstruct_no_memory(obstacle);
}

bool saved_load(const struct saved *saved, struct obstacle *obstacle) {
    CUresult code = CUDA_ERROR_NO_BINARY_FOR_GPU;
    for (size_t index = 0; code && code != CUDA_ERROR_OUT_OF_MEMORY && index < saved->code.image_count; index++)
        code = module_load_marked(&module, saved->code.images[index].bytes, saved->marker);
    return !code || obstruct(obstacle, OBSTACLE_MACHINE,
                             "this GPU cannot load the capture's code (%s); build the program for this GPU too, and "
                             "capture again",
                             driver_error(code));
}

void saved_close(struct saved *saved) {
    if (module)
        (void)driver.cuModuleUnload(module);
    module = NULL;
    free((void *)saved->global_names);
    archive_close(&saved->archive);
}

static bool restore_block(const struct saved_block *saved, struct capture *capture) {
    struct shared_file *file = &capture->file;
    struct block *block = LIST_ADD(capture->blocks);
    if (!block)
        return false;
    *block = saved->block;
    if ((saved->name && !shared_file_append(file, saved->name, strlen(saved->name) + 1, &block->global_name)) ||
        !shared_file_extend(file, block->extent.size, block->extent.begin, &block->contents))
        return false;
    memcpy(file->bytes + block->contents, saved->contents, block->extent.size);
    return true;
}

/* Or the kernel would kill this process as it copies, and with it the whole job. */
static bool has_room(const struct saved *saved, struct obstacle *obstacle) {
    double needed = 0, available = (double)host_memory_available();
    for (size_t index = 0; index < saved->block_count; index++)
        needed += 2 * (double)saved->blocks[index].block.extent.size;
    return available >= needed ||
           obstruct(obstacle, OBSTACLE_BUSY, "trials need %.2f GB of host memory, and %.2f GB are free", 1e-9 * needed,
                    1e-9 * available);
}

bool saved_restore(const struct saved *saved, struct capture *capture, const struct device *device,
                   struct obstacle *obstacle) {
    if (!has_room(saved, obstacle))
        return false;
    bool has_memory = capture_begin(capture, device);
    for (size_t index = 0; has_memory && index < saved->block_count; index++)
        has_memory = restore_block(&saved->blocks[index], capture);
    for (size_t index = 0; has_memory && index < saved->root_count; index++) {
        struct root *root = LIST_ADD(capture->roots);
        if (root)
            *root = saved->roots[index];
        has_memory = root;
    }
    capture->has_out = saved->has_out;
    if (!has_memory || !capture_lay_out_for_worker(capture, &saved->code, saved->marker))
        return obstruct_no_memory(obstacle);
    capture_manifest(capture)->kernel_terms = saved->kernel_terms;
    capture_manifest(capture)->context_terms = saved->context_terms;
    return true;
}
