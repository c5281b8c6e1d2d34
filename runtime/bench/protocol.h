/* What the library asks of whatever runs its trials. With the worker it exchanges one small message each way on a
 * socket; all that is large lies in a memory file that both map. Both come from one build, which the worker's greeting
 * confirms. */
#pragma once
#include "bench/summary.h"
#include "core/digest.h"
#include "core/metrics.h"
#include "core/phrase.h"
#include "gpu/terms.h"
#include "gputune/abi.h"
#include "system/paths.h"
#include <stdint.h>

#define WORKER_GREETING "gputune-worker " GPUTUNE_VERSION ", protocol 4"

enum {
    GRANULE_BYTES = 2 << 20, /* the unit in which GPU memory is mapped */
};

/* How a wrong starting value is made from a result. */
enum poison {
    POISON_NONE,
    POISON_FLIPPED, /* `poison_bits` in the first byte of each stride */
    POISON_HALVED,  /* each stride is an element: an integer, or a float with `poison_bits` of fraction */
};

/* One stretch of GPU memory. Those that are not globals come in the order of their addresses, and fill whole granules.
 */
struct piece {
    uint64_t address; /* for a global, the offset in it */
    uint64_t size;
    uint64_t contents;    /* where the file has them */
    uint64_t global_name; /* where the file has it; zero if this is no global */
    enum poison poison;
    uint32_t poison_stride, poison_bits;
};

enum { MOST_CONSTANTS = 32, LONGEST_CONSTANT_NAME = 512 };

/* A __constant__ variable, as the program's module and a variant's own name it. */
struct constant_link {
    char in_program[LONGEST_CONSTANT_NAME], in_variant[LONGEST_CONSTANT_NAME];
    size_t size;
};

/* A module in the code cache. */
struct variant_module {
    struct path path; /* empty for the program's own */
    struct digest seal;
    unsigned link_count;
    struct constant_link links[MOST_CONSTANTS];
};

/* The file begins with this. The numbers are offsets in the file. */
struct manifest {
    struct gputune_launch launch; /* its pointers mean nothing in the worker */
    unsigned char device_uuid[16];
    struct kernel_terms kernel_terms;
    struct context_terms context_terms;
    uint64_t marker_name;
    uint64_t images, image_count; /* the offsets of the fat binaries, one of which has the marker */
    uint64_t pieces, piece_count;
    uint64_t summaries; /* one for each piece, written by REQUEST_RUN */
    uint64_t fetched;   /* room for the largest piece */

    char kernel_name[1 << 16];
    struct variant_module module;
    struct metric_set metrics;
};

enum request_kind {
    REQUEST_LOAD, /* comes with the file */
    REQUEST_UNLOAD,
    REQUEST_RUN,    /* restores, launches and summarizes */
    REQUEST_FETCH,  /* a piece, as the last run left it */
    REQUEST_POISON, /* from now on, start with a wrong value wherever the launch writes in a piece */
    REQUEST_UNPOISON,
    REQUEST_TIME,
    REQUEST_COUNT,
    REQUEST_STOP_COUNTING,
    REQUEST_PREPARE_COUNTERS, /* OUTCOME_NO_COUNTERS until they are ready */
};

struct request {
    enum request_kind kind;
    uint32_t piece;
};

enum outcome {
    OUTCOME_DONE,
    OUTCOME_REFUSED, /* the driver would not start the launch */
    OUTCOME_STARVED, /* likewise, for lack of memory that it may have another time */
    OUTCOME_NO_COUNTERS,
    /* After any of these, the worker is gone. */
    OUTCOME_FAULT, /* the launch failed on the GPU */
    OUTCOME_CLASH, /* an address was taken; another process's layout will differ */
    OUTCOME_NO_MEMORY,
    OUTCOME_FAILED,
    OUTCOME_TIMEOUT, /* this and the next are the library's findings */
    OUTCOME_LOST,
};

struct reply {
    enum outcome outcome;
    double time_us;
    uint64_t poisoned_strides;
    double counters[METRIC_COUNT];
    struct resources resources; /* comes with the counters */
    struct phrase message;
};
