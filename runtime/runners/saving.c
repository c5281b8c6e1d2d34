#include "runners/saving.h"

#include "system/guard.h"
#include <stdlib.h>
#include <string.h>

/* The program's host code runs once for each point, and each distinct launch costs some kilobytes while it is saved. */
enum { MOST_POINTS = 1 << 24, MOST_LAUNCHES = 1 << 17 };

struct draft {
    const struct meeting *meeting;
    struct obstacle *obstacle;
    LIST(struct saved_launch) launches;
    struct index by_identity;
    LIST(struct saved_block) blocks;
    LIST(struct stretch) images;
    LIST(void *) copies;
};

bool saving_is_possible(const struct saving *saving, struct obstacle *obstacle) {
    if (saving->meeting->call->site->is_region)
        return obstruct(obstacle, OBSTACLE_MACHINE,
                        "a region's trials run its host code, so it cannot be captured; tune it in the program");
    return space_size(&saving->meeting->space) <= MOST_POINTS ||
           obstruct(obstacle, OBSTACLE_MACHINE, "a capture holds a space of at most %d points; list fewer values",
                    MOST_POINTS);
}

/* Zeroed, and freed with the draft; null with an obstacle. */
static void *allocate(struct draft *draft, size_t size) {
    void **copy = LIST_ADD(draft->copies);
    if (copy && (*copy = calloc(1, size + 1)))
        return *copy;
    obstruct_no_memory(draft->obstacle);
    return NULL;
}

static const char *keep(struct draft *draft, const void *bytes, size_t size) {
    char *copy = allocate(draft, size);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static struct saved_launch pack(struct draft *draft, struct gputune_launch *launch) {
    struct saved_argument layout[GPUTUNE_MOST_ARGUMENTS];
    unsigned char bytes[GPUTUNE_ARGUMENT_BYTES] = {0}; /* between arguments lies what the stack held */
    for (unsigned index = 0; index < launch->argument_count; index++) {
        const struct gputune_argument *argument = &launch->arguments[index];
        layout[index] = (struct saved_argument){argument->offset,     argument->size,        argument->type,
                                                argument->is_pointer, argument->is_writable, 0};
        memcpy(bytes + argument->offset, launch->bytes + argument->offset, argument->size);
    }
    size_t layout_size = launch->argument_count * sizeof *layout;
    struct saved_launch packed = {.kernel = draft->meeting->call->kernel_name(launch->kernel),
                                  .shared_bytes = launch->shared_bytes,
                                  .layout = {keep(draft, layout, layout_size), layout_size},
                                  .arguments = {keep(draft, bytes, launch->used_bytes), launch->used_bytes},
                                  .signature = variant_signature(draft->meeting, launch)};
    memcpy(packed.grid, launch->grid, sizeof packed.grid);
    memcpy(packed.block, launch->block, sizeof packed.block);
    if (!packed.kernel)
        obstruct(draft->obstacle, OBSTACLE_MACHINE, "the CUDA runtime does not give the kernel's name");
    return packed;
}

static uint32_t choose_launch(struct draft *draft, size_t point, struct gputune_launch *launch) {
    struct phrase refusal;
    enum status status = variant_describe(draft->meeting, point, launch, &refusal);
    struct digest identity = status == STATUS_OK ? variant_operands(launch) : (struct digest){status, 0};
    size_t place = draft->launches.count;
    if (status == STATUS_OK)
        digest_add_number(&identity, (uintptr_t)launch->kernel);
    else
        digest_add_text(&identity, refusal.text);
    if (index_find(&draft->by_identity, identity.low, &place))
        return place;
    struct saved_launch *added = LIST_ADD(draft->launches);
    if (!added || !index_set(&draft->by_identity, identity.low, place))
        return obstruct_no_memory(draft->obstacle);
    *added = status == STATUS_OK
                 ? pack(draft, launch)
                 : (struct saved_launch){.status = status, .refusal = keep(draft, refusal.text, strlen(refusal.text))};
    if (place == MOST_LAUNCHES)
        obstruct(draft->obstacle, OBSTACLE_MACHINE,
                 "a capture holds at most %d launches that differ in geometry or arguments; list fewer values",
                 MOST_LAUNCHES);
    return place;
}

static void add_launches(struct draft *draft, struct saved *saved) {
    struct gputune_launch launch = *draft->meeting->call->written;
    size_t size = space_size(&draft->meeting->space);
    uint32_t *choices = allocate(draft, size * sizeof *choices);
    saved->written = pack(draft, &launch);
    guard_hold();
    for (size_t point = 0; choices && point < size && !draft->obstacle->kind; point++)
        choices[point] = choose_launch(draft, point, &launch);
    guard_release();
    saved->choices = (struct stretch){(const char *)choices, size * sizeof *choices};
    saved->launches = draft->launches.items;
    saved->launch_count = draft->launches.count;
}

static void add_memory(struct draft *draft, struct saved *saved, const struct capture *capture,
                       const struct reference *reference) {
    const char *file = capture->file.bytes;
    LIST_EACH (block, capture->blocks) {
        struct saved_block *added = LIST_ADD(draft->blocks);
        if (!added)
            return (void)obstruct_no_memory(draft->obstacle);
        *added =
            (struct saved_block){*block, block->global_name ? file + block->global_name : NULL, file + block->contents};
        if (reference->memory && block->is_named_by_reference)
            added->block.expected = reference->memory + block->contents;
    }
    saved->blocks = draft->blocks.items;
    saved->block_count = draft->blocks.count;
    saved->roots = capture->roots.items;
    saved->root_count = capture->roots.count;
    saved->has_out = capture->has_out;
    saved->kernel_terms = capture_manifest(capture)->kernel_terms;
    saved->context_terms = capture_manifest(capture)->context_terms;
}

static bool add_image(void *context, const char *bytes, size_t size) {
    struct draft *draft = context;
    struct stretch *image = LIST_ADD(draft->images);
    if (image)
        *image = (struct stretch){bytes, size};
    return image || obstruct_no_memory(draft->obstacle);
}

static void add_code(struct draft *draft, struct saved *saved) {
    struct object object = meeting_code(draft->meeting);
    saved->marker = draft->meeting->call->kernel_name(draft->meeting->call->marker);
    if (saved->marker)
        object_each_candidate_module(&object, saved->marker, add_image, draft);
    else
        obstruct(draft->obstacle, OBSTACLE_MACHINE, "the CUDA runtime does not give the kernel's name");
    saved->code = (struct object){.images = draft->images.items, .image_count = draft->images.count};
}

static void discard(struct draft *draft) {
    LIST_EACH (copy, draft->copies)
        free(*copy);
    free((void *)draft->copies.items);
    free(draft->launches.items);
    free(draft->blocks.items);
    free(draft->images.items);
    index_clear(&draft->by_identity);
}

bool saving_write(const struct saving *saving, const struct capture *capture, const struct reference *reference,
                  struct obstacle *obstacle) {
    const struct meeting *meeting = saving->meeting;
    struct draft draft = {.meeting = meeting, .obstacle = obstacle};
    struct saved saved = {.call = *meeting->call,
                          .keys = saving->keys,
                          .is_of_class = meeting->is_of_class,
                          .instance = meeting->call->written->instance,
                          .argument_names = meeting->call->written->argument_names};
    struct archive archive = {0};
    shape_add_sizes(meeting->call->written, address_locate, &saved.situation);
    add_launches(&draft, &saved);
    add_memory(&draft, &saved, capture, reference);
    add_code(&draft, &saved);
    if (!obstacle->kind) {
        saved_transfer(archive_begin(&archive), &saved);
        archive_publish(&archive, saving->path, saving->most_bytes, obstacle);
    }
    archive_close(&archive);
    discard(&draft);
    return !obstacle->kind;
}
