/* Where the GPU runner gets a variant's code: from the program, from the cache, or from nvcc. */
#pragma once
#include "compile/compiler.h"
#include "core/list.h"
#include "runners/variant_code.h"

struct supply {
    const struct meeting *meeting;
    const struct settings *settings;
    const char *builder_program;
    struct obstacle *obstacle;

    struct workshop workshop; /* this and the next two are made when first needed */
    struct compiler *compiler;
    LIST(struct cubin) program_code;
    bool has_read_program;

    struct variant_code code; /* the last that was opened */
    size_t code_point;
};

/* For a candidate that has passed variant_examine. */
void supply_examine(struct supply *supply, size_t point, struct candidate *candidate);
/* Adds what its machine code tells: its resources, whether the GPU has them, and which variants are the same. */
void supply_inspect(struct supply *supply, size_t point, const struct gputune_launch *launch,
                    struct candidate *candidate);
struct traits supply_traits(struct supply *supply, size_t point, const struct gputune_launch *launch);
/* Null, with the candidate's status changed or its code lacking, if it cannot be had. */
const struct variant_code *supply_open(struct supply *supply, size_t point, struct candidate *candidate);
bool supply_order(struct supply *supply, size_t point);
void supply_destroy(struct supply *supply);
