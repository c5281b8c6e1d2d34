/* The code of a variant that is compiled on demand, ready to be loaded beside the program's. */
#pragma once
#include "bench/protocol.h"
#include "compile/workshop.h"
#include "runners/variant.h"

struct variant_code {
    struct code file;
    struct variant_module module;
    CUresult failure; /* if a refusal is the driver's, and may pass */
};

void variant_open_workshop(struct workshop *workshop, const struct meeting *meeting, const char *folder);
/* False without code in the cache; or with a `refusal`, if its constants cannot be kept equal to the program's. */
bool variant_code_open(struct variant_code *code, const struct workshop *workshop, const struct meeting *meeting,
                       size_t point, struct phrase *refusal);
void variant_code_close(struct variant_code *code);
