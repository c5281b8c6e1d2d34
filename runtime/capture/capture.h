/* A host copy of all the GPU memory and code that one site can reach, laid out for its trials.
 * Taking it only reads the program's memory. */
#pragma once
#include "bench/protocol.h"
#include "capture/object.h"
#include "capture/shared_file.h"
#include "core/list.h"
#include "core/obstacle.h"
#include "gpu/device.h"

/* One allocation, or one __device__ or __constant__ variable. */
struct block {
    struct extent extent;
    uint64_t contents;        /* where the file has them */
    uint64_t global_name;     /* likewise; zero for an allocation */
    const void *host_address; /* by which host code names the variable */
    bool may_hold_pointers, holds_pointers;
    bool is_named_by_reference;
    const void *expected; /* the reference's result, if a capture's file has brought it */
};

/* In the order of their say over a buffer's type. Captures' files hold these numbers. */
enum root_kind { ROOT_FOUND, ROOT_READ_ONLY, ROOT_WRITABLE, ROOT_OUT, ROOT_SCRATCH };

/* A pointer into a block, through which the launch or a clause knows it. */
struct root {
    size_t block;
    uint64_t address, end;
    enum root_kind kind;
    enum gputune_type type;
    char name[64];
};

enum role {
    ROLE_RESULT,
    ROLE_SCRATCH,
    ROLE_OUTSIDE, /* of every `out` section: scratch if the original writes to it */
    ROLE_CANARY,  /* fills the gaps between allocations */
};

/* A part of a block between two roots, so of one type; or a canary. */
struct buffer {
    struct piece piece;
    size_t block;
    enum role role;
    enum gputune_type type;
    bool is_writable;
    bool is_watched;                  /* see neighbours.h */
    bool is_poisoned, is_overwritten; /* found out by trials; the latter if poison covers all of it */
    char name[64];
    long long offset;        /* from what the name points at */
    const struct part *part; /* if it is on the host */
    bool is_growth;          /* it stands for the part's size and added elements */
};

enum part_role {
    PART_COMPARED,
    PART_RESTORED,
    PART_SEALED,  /* it cannot be restored, so it must not change */
    PART_IGNORED, /* only keeps its bytes out of the part around it */
};

/* Host memory of a region: a variable, a container's elements or a section. A part within another speaks for its bytes.
 */
struct part {
    char *address;
    size_t size;
    enum part_role role;
    enum gputune_type type;
    const char *name;
    void *container; /* with `resize`, where the part is the elements of one that can grow */
    gputune_resizer *resize;
    uint64_t contents; /* where the file has them */
};

static inline bool lies_within(const void *begin, size_t size, const void *outer, size_t outer_size) {
    size_t offset = (uintptr_t)begin - (uintptr_t)outer;
    return offset < outer_size && size <= outer_size - offset;
}

struct capture {
    struct shared_file file;
    LIST(struct block) blocks;
    LIST(struct root) roots;
    LIST(struct buffer) buffers; /* the manifest's pieces, then those of host parts */
    LIST(struct part) parts;
    bool has_out;
    double most_saved_bytes; /* zero unless it is taken for a file, and so needs no room for trials */
};

struct footprint {
    uint64_t total, largest;
};

/* The caller has waited for the launch's stream. Destroy the capture even after a failure. */
bool capture_take(struct capture *capture, const struct gputune_call *call, const struct device *device,
                  struct obstacle *obstacle);
void capture_destroy(struct capture *capture);

/* The first and the last step of that, for blocks and roots that come from elsewhere. False for lack of memory. */
bool capture_begin(struct capture *capture, const struct device *device);
bool capture_lay_out_for_worker(struct capture *capture, const struct object *code, const char *marker);

/* Of its blocks from this one on. */
struct footprint capture_footprint(const struct capture *capture, size_t first_block);
bool capture_fits_gpu(const struct capture *capture, bool is_region, struct obstacle *obstacle);

struct manifest *capture_manifest(const struct capture *capture);
/* The block that holds the address or ends at it, or null. */
struct block *capture_block_at(const struct capture *capture, uint64_t address);
/* The same for an address of the host's, if it names a device variable; `offset` is then the place in it. */
struct block *capture_global_at(const struct capture *capture, const void *host_address, uint64_t *offset);
