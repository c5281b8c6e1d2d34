/* The modules of the variants compiled on demand that the worker has lately run. */
#pragma once
#include "bench/protocol.h"
#include "gpu/driver.h"

/* Enough for the final, whose entrants take turns. */
enum { KEPT_MODULES = 4 };

struct modules {
    struct {
        struct digest seal;
        CUmodule handle;
    } kept[KEPT_MODULES];
    unsigned next;
};

CUresult modules_find(struct modules *modules, const struct variant_module *wanted, CUmodule *module);
void modules_unload(struct modules *modules);
