/* A launch that outlives its program: all that tuning would have asked of the program, in one file. */
#pragma once
#include "capture/capture.h"
#include "capture/object.h"
#include "core/record.h"
#include "saved/archive.h"

#define CAPTURE_SUFFIX ".capture"

struct saved_block {
    struct block block; /* without its places in a shared file */
    const char *name;   /* null for an allocation */
    const void *contents;
};

/* What the program's host code made of some point. */
struct saved_launch {
    enum status status;
    const char *refusal; /* unless the status is STATUS_OK; the rest is then empty */

    const char *kernel; /* its name */
    unsigned grid[3], block[3];
    size_t shared_bytes;
    struct stretch layout, arguments; /* of struct saved_argument; and as the kernel takes them */
    uint64_t signature;
};

/* The bytes of this are part of the format. */
struct saved_argument {
    uint16_t offset, size;
    uint8_t type, is_pointer, is_writable, unused;
};

/* What tells a shape's place in the store, besides the call and the GPU. */
struct shape_keys {
    struct digest shape;
    struct digest unseen_code; /* that gtpp could not see */
};

struct saved {
    struct gputune_call call; /* the data alone, and once it has been read, stand-ins for its kernels */
    struct shape_keys keys;
    bool is_of_class;
    struct situation situation; /* without the hardware */

    const char *marker, *instance, *argument_names;
    struct saved_launch written;
    const struct saved_launch *launches; /* each distinct one */
    size_t launch_count;
    struct stretch choices; /* for each point, the index of its launch, as a uint32_t */

    const struct saved_block *blocks;
    const struct root *roots;
    size_t block_count, root_count;
    bool has_out;
    struct kernel_terms kernel_terms;
    struct context_terms context_terms;
    struct object code;

    /* Only in one that has been read. */
    struct archive archive;
    const char **global_names;
    struct gputune_launch whole_written;
};

/* Writes all but its last members, or reads them. */
void saved_transfer(struct node root, struct saved *saved);

/* The result must stay where it is. Close it even after a failure. */
bool saved_open(struct saved *saved, const char *path, struct obstacle *obstacle);
/* Loads its code for the calling thread, which has a context, and can stand in for one program at a time. */
bool saved_load(const struct saved *saved, struct obstacle *obstacle);
void saved_close(struct saved *saved);

const struct saved_launch *saved_launch_of(const struct saved *saved, size_t point);
void saved_unpack(const struct saved *saved, const struct saved_launch *packed, struct gputune_launch *launch);
/* In place of capture_take. */
bool saved_restore(const struct saved *saved, struct capture *capture, const struct device *device,
                   struct obstacle *obstacle);
