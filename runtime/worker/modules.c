#include "worker/modules.h"

#include "system/files.h"
#include <stdlib.h>

static CUresult load(const struct variant_module *wanted, CUmodule *module) {
    struct digest seal;
    struct contents contents = contents_read_sealed(wanted->path.text, &seal);
    CUresult code = contents.bytes && digest_equal(seal, wanted->seal) ? driver.cuModuleLoadData(module, contents.bytes)
                                                                       : CUDA_ERROR_FILE_NOT_FOUND;
    free(contents.bytes);
    return code;
}

CUresult modules_find(struct modules *modules, const struct variant_module *wanted, CUmodule *module) {
    for (unsigned index = 0; index < KEPT_MODULES; index++) {
        *module = modules->kept[index].handle;
        if (*module && digest_equal(modules->kept[index].seal, wanted->seal))
            return CUDA_SUCCESS;
    }
    __typeof__(*modules->kept) *oldest = &modules->kept[modules->next++ % KEPT_MODULES];
    if (oldest->handle)
        (void)driver.cuModuleUnload(oldest->handle);
    CUresult code = load(wanted, module);
    oldest->seal = wanted->seal;
    oldest->handle = code ? NULL : *module;
    return code;
}

void modules_unload(struct modules *modules) {
    for (unsigned index = 0; index < KEPT_MODULES; index++)
        if (modules->kept[index].handle)
            (void)driver.cuModuleUnload(modules->kept[index].handle);
    *modules = (struct modules){0};
}
