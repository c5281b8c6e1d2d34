#include "library/loaded.h"

#include "core/index.h"
#include "runners/moment.h"
#include <stdlib.h>
#include <string.h>

static const double stream_patience_s = 1;

static struct loaded_code *load(const struct variant_code *code, struct phrase *failure) {
    size_t link_bytes = code->module.link_count * sizeof *code->module.links;
    struct loaded_code *loaded = calloc(1, sizeof *loaded + link_bytes);
    CUresult result =
        loaded ? driver.cuLibraryLoadData(&loaded->library, code->file.contents.bytes, NULL, NULL, 0, NULL, NULL, 0)
               : CUDA_ERROR_OUT_OF_MEMORY;
    result = result ?: driver.cuLibraryGetKernel(&loaded->kernel, loaded->library, code->file.kernel.name);
    if (!loaded || result) {
        *failure = phrase_format("%s", driver_error(result));
        free(loaded);
        return NULL;
    }
    loaded->link_count = code->module.link_count;
    memcpy(loaded->links, code->module.links, link_bytes);
    return loaded;
}

/* Unless loading is eager, a library reaches the GPU only when its kernel is asked for. */
static bool may_load_library(const struct gputune_call *call) {
    CUmoduleLoadingMode mode = CU_MODULE_EAGER_LOADING;
    return (!driver.cuModuleGetLoadingMode(&mode) && mode == CU_MODULE_LAZY_LOADING) ||
           stream_allows_loading(call, stream_patience_s);
}

struct loaded_code *loaded_code_of(const struct meeting *meeting, const struct settings *settings, size_t point,
                                   struct obstacle *obstacle) {
    static struct index all; /* from keys to addresses */
    struct workshop workshop;
    variant_open_workshop(&workshop, meeting, settings->folder.text);
    struct digest key = workshop_key(&workshop, point);
    digest_add_number(&key, (uintptr_t)meeting->call->marker); /* two files may each have their own constants */
    size_t known;
    if (index_find(&all, key.low, &known))
        return (struct loaded_code *)known;
    if (!may_load_library(meeting->call)) {
        obstruct(obstacle, OBSTACLE_BUSY, LOADING_HINDRANCE);
        return NULL;
    }
    if (settings->mode != MODE_USE)
        workshop_note_use(&workshop);
    struct variant_code *code = malloc(sizeof *code);
    struct phrase failure = {"its file in the cache is damaged; the next run compiles it again"};
    bool is_open = code && variant_code_open(code, &workshop, meeting, point, &failure);
    struct loaded_code *loaded = is_open ? load(code, &failure) : NULL;
    if (is_open)
        variant_code_close(code);
    free(code);
    if (loaded && index_set(&all, key.low, (size_t)loaded))
        return loaded;
    obstruct(obstacle, OBSTACLE_MACHINE, "%s", loaded ? "the host is out of memory" : failure.text);
    free(loaded);
    return NULL;
}

CUfunction loaded_code_function(struct loaded_code *code, const struct gputune_call *call) {
    CUfunction function = NULL;
    unsigned long long context = 0;
    if (driver.cuCtxGetId(NULL, &context))
        return NULL;
    size_t slot = context++ % KNOWN_CONTEXTS;
    if (code->loaded_in[slot] != context &&
        !stream_allows_loading(call, code->awaited_in[slot] == context ? 0 : stream_patience_s)) {
        code->awaited_in[slot] = context;
        return NULL;
    }
    if (driver.cuKernelGetFunction(&function, code->kernel))
        return NULL;
    code->loaded_in[slot] = context;
    return function;
}

/* The addresses are asked for each time, because they are a context's own. */
static int copy_constants(const void *loaded, void *written_function, void *stream) {
    const struct loaded_code *code = loaded;
    CUmodule program;
    CUresult result = function_module(written_function, &program);
    for (const struct constant_link *link = code->links; !result && link < code->links + code->link_count; link++) {
        CUdeviceptr from = 0, to = 0;
        result = driver.cuModuleGetGlobal(&from, NULL, program, link->in_program);
        result = result ?: driver.cuLibraryGetGlobal(&to, NULL, code->library, link->in_variant);
        result = result ?: driver.cuMemcpyAsync(to, from, link->size, stream);
    }
    return !result;
}

void loaded_code_choose(const struct loaded_code *code, struct gputune_choice *choice) {
    choice->kernel = code->kernel;
    choice->code = code;
    choice->prepare = code->link_count ? copy_constants : NULL;
}
