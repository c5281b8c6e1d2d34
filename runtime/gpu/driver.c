#include "gpu/driver.h"

#include <dlfcn.h>

struct driver driver;

static void *find(void *library, const char *name, const char **missing) {
    void *entry = dlsym(library, name);
    if (!entry)
        *missing = name;
    return entry;
}

bool driver_load(struct phrase *failure) {
    const char *missing = NULL;
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library) {
        *failure = phrase_format("there is no CUDA driver: %s", dlerror());
        return false;
    }
#define FIND(name) driver.name = find(library, TEXT_OF(name), &missing);
    DRIVER_CALLS(FIND)
    if (missing)
        *failure = phrase_format("the CUDA driver is older than the toolkit that gputune was built with: it lacks %s",
                                 missing);
    return !missing;
}

const char *driver_error(CUresult code) {
    const char *text = NULL;
    return driver.cuGetErrorString(code, &text) == CUDA_SUCCESS && text ? text : "an unknown CUDA error";
}
