#include "capture/capture.h"

#include "capture/buffers.h"
#include "capture/reach.h"
#include <stdlib.h>
#include <string.h>

struct image_search {
    struct shared_file *file;
    LIST(uint64_t) offsets;
};

struct manifest *capture_manifest(const struct capture *capture) {
    return (struct manifest *)capture->file.bytes;
}

struct block *capture_block_at(const struct capture *capture, uint64_t address) {
    struct block *ending = NULL;
    LIST_EACH (block, capture->blocks) {
        if (address - block->extent.begin < block->extent.size)
            return block;
        if (address == block->extent.begin + block->extent.size)
            ending = block;
    }
    return ending;
}

struct block *capture_global_at(const struct capture *capture, const void *host_address, uint64_t *offset) {
    LIST_EACH (block, capture->blocks) {
        *offset = (uintptr_t)host_address - (uintptr_t)block->host_address;
        if (block->host_address && *offset < block->extent.size)
            return block;
    }
    return NULL;
}

static bool add_image(void *context, const char *bytes, size_t size) {
    struct image_search *search = context;
    uint64_t *offset = LIST_ADD(search->offsets);
    return offset && shared_file_append(search->file, bytes, size, offset);
}

static bool add_code(struct capture *capture, const struct object *object, const char *marker) {
    struct image_search search = {.file = &capture->file};
    uint64_t images = 0, marker_name = 0;
    bool is_whole =
        object_each_candidate_module(object, marker, add_image, &search) &&
        shared_file_append(&capture->file, search.offsets.items, search.offsets.count * sizeof(uint64_t), &images) &&
        shared_file_append(&capture->file, marker, strlen(marker) + 1, &marker_name);
    struct manifest *manifest = capture_manifest(capture);
    manifest->images = images;
    manifest->image_count = search.offsets.count;
    manifest->marker_name = marker_name;
    free(search.offsets.items);
    return is_whole;
}

static bool add_pieces(struct capture *capture) {
    size_t count = capture->buffers.count, largest = 0;
    uint64_t pieces, summaries, fetched;
    LIST_EACH (buffer, capture->buffers)
        largest = buffer->piece.size > largest ? buffer->piece.size : largest;
    LIST_EACH (part, capture->parts)
        largest = part->size > largest ? part->size : largest;
    if (!shared_file_extend(&capture->file, count * sizeof(struct piece), 0, &pieces) ||
        !shared_file_extend(&capture->file, count * sizeof(struct summary), 0, &summaries) ||
        !shared_file_extend(&capture->file, largest, 0, &fetched))
        return false;
    for (size_t index = 0; index < count; index++)
        ((struct piece *)(capture->file.bytes + pieces))[index] = capture->buffers.items[index].piece;
    struct manifest *manifest = capture_manifest(capture);
    manifest->pieces = pieces;
    LIST_EACH (buffer, capture->buffers)
        manifest->piece_count += !buffer->part;
    manifest->summaries = summaries;
    manifest->fetched = fetched;
    return true;
}

static bool add_terms(struct capture *capture, const struct gputune_call *call, struct obstacle *obstacle) {
    struct manifest *manifest = capture_manifest(capture);
    CUresult code = kernel_terms_read(call->kernel_function(call->written->kernel), &manifest->kernel_terms)
                        ?: context_terms_read(&manifest->context_terms);
    return !code || obstruct(obstacle, OBSTACLE_MACHINE, "cannot read the kernel's attributes: %s", driver_error(code));
}

/* What its trials took from the heap would be missing from the program's own run. */
static bool check_heap(const struct capture *capture, const struct gputune_call *call, const char *marker,
                       struct obstacle *obstacle) {
    struct object object = object_holding(call->marker);
    return capture->has_out || !object_uses_device_heap(&object, marker) ||
           obstruct(obstacle, OBSTACLE_MACHINE,
                    "device code in this file calls malloc or new, which trials cannot undo; if the region frees all "
                    "that it takes, name its results with out(...)");
}

bool capture_begin(struct capture *capture, const struct device *device) {
    uint64_t beginning;
    if (!shared_file_extend(&capture->file, sizeof(struct manifest), 0, &beginning))
        return false;
    memcpy(capture_manifest(capture)->device_uuid, device->uuid.bytes, sizeof device->uuid.bytes);
    return true;
}

bool capture_lay_out_for_worker(struct capture *capture, const struct object *code, const char *marker) {
    return buffers_divide(capture) && add_code(capture, code, marker) && add_pieces(capture);
}

bool capture_take(struct capture *capture, const struct gputune_call *call, const struct device *device,
                  struct obstacle *obstacle) {
    const char *marker = call->kernel_name(call->marker);
    if (!marker)
        return obstruct(obstacle, OBSTACLE_MACHINE, "the program has no code that this GPU can run");
    if (!capture_begin(capture, device))
        return obstruct_no_memory(obstacle);
    if (!reach_memory(capture, call, obstacle) ||
        !(call->site->is_region ? check_heap(capture, call, marker, obstacle) : add_terms(capture, call, obstacle)))
        return false;
    struct object code = object_holding(call->marker);
    return (call->site->is_region ? buffers_divide_for_region(capture) && add_pieces(capture)
                                  : capture_lay_out_for_worker(capture, &code, marker)) ||
           obstruct_no_memory(obstacle);
}

struct footprint capture_footprint(const struct capture *capture, size_t first_block) {
    struct footprint footprint = {0};
    for (size_t index = first_block; index < capture->blocks.count; index++) {
        uint64_t size = capture->blocks.items[index].extent.size;
        footprint.total += size;
        footprint.largest = size > footprint.largest ? size : footprint.largest;
    }
    return footprint;
}

/* The worker needs the memory twice and a region once, and one buffer more for poisoning. */
bool capture_fits_gpu(const struct capture *capture, bool is_region, struct obstacle *obstacle) {
    struct footprint footprint = capture_footprint(capture, 0);
    uint64_t wanted = (is_region ? 1 : 2) * footprint.total + footprint.largest;
    size_t free_bytes = 0, all_bytes;
    return driver.cuMemGetInfo(&free_bytes, &all_bytes) || free_bytes >= wanted ||
           obstruct(obstacle, OBSTACLE_BUSY, "trials need %.2f GB of GPU memory, and %.2f GB are free",
                    1e-9 * (double)wanted, 1e-9 * (double)free_bytes);
}

void capture_destroy(struct capture *capture) {
    shared_file_close(&capture->file);
    free(capture->blocks.items);
    free(capture->roots.items);
    free(capture->buffers.items);
    free(capture->parts.items);
    *capture = (struct capture){0};
}
