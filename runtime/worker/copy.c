#include "worker/copy.h"

#include "gpu/device.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* The driver honours a wish for an address only in whole spans of this size. */
enum { SPAN_BYTES = 32 << 20 };

static uint64_t round_up(uint64_t number, uint64_t unit) {
    return (number + unit - 1) / unit * unit;
}

/* The next run of whole units that hold pieces, from `*next` on. */
static bool next_run(const struct copy *copy, uint64_t unit, size_t *next, struct extent *run) {
    *run = (struct extent){0};
    for (; *next < copy->mirror.manifest->piece_count; ++*next) {
        const struct piece *piece = &copy->mirror.pieces[*next];
        if (piece->global_name)
            continue;
        if (!run->size)
            run->begin = piece->address / unit * unit;
        else if (piece->address / unit * unit > run->begin + run->size)
            break;
        run->size = round_up(piece->address + piece->size, unit) - run->begin;
    }
    return run->size;
}

static CUresult reserve_addresses(struct copy *copy) {
    struct extent run;
    for (size_t next = 0; next_run(copy, SPAN_BYTES, &next, &run);) {
        CUdeviceptr granted = 0;
        struct extent *reserved = LIST_ADD(copy->reserved);
        if (!reserved)
            return CUDA_ERROR_OUT_OF_MEMORY;
        if (driver.cuMemAddressReserve(&granted, run.size, 0, run.begin, 0) || granted != run.begin)
            return CUDA_ERROR_ALREADY_MAPPED;
        *reserved = run;
    }
    return CUDA_SUCCESS;
}

static CUresult map_run(struct copy *copy, const struct gpu *gpu, struct extent run) {
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = gpu->device}};
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle memory;
    struct extent *mapped = LIST_ADD(copy->mapped);
    if (!mapped)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *mapped = run;
    CUresult code = driver.cuMemCreate(&memory, run.size, &properties, 0);
    code = code ?: driver.cuMemMap(run.begin, run.size, 0, memory, 0);
    code = code ?: driver.cuMemSetAccess(run.begin, run.size, &access, 1);
    return code ?: driver.cuMemRelease(memory); /* it lives on until it is unmapped */
}

static CUresult map_memory(struct copy *copy, const struct gpu *gpu) {
    CUresult code = CUDA_SUCCESS;
    struct extent run;
    for (size_t next = 0; !code && next_run(copy, GRANULE_BYTES, &next, &run);)
        code = map_run(copy, gpu, run);
    return code;
}

static CUresult load_module(struct copy *copy) {
    const uint64_t *images = (const uint64_t *)(copy->mirror.file + copy->mirror.manifest->images);
    for (size_t index = 0; index < copy->mirror.manifest->image_count; index++) {
        CUresult code = module_load_marked(&copy->module, copy->mirror.file + images[index],
                                           copy->mirror.file + copy->mirror.manifest->marker_name);
        if (!code || code == CUDA_ERROR_OUT_OF_MEMORY)
            return code;
    }
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
}

static CUresult place_pieces(struct copy *copy) {
    struct mirror *mirror = &copy->mirror;
    CUresult code = CUDA_SUCCESS;
    for (size_t index = 0; !code && index < mirror->manifest->piece_count; index++) {
        const struct piece *piece = &mirror->pieces[index];
        struct place *place = &mirror->places[index];
        if (piece->global_name)
            code = driver.cuModuleGetGlobal(&place->live, NULL, copy->module, mirror->file + piece->global_name);
        place->live += piece->address;
    }
    return code;
}

static CUresult map_file(struct copy *copy, int file) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return CUDA_ERROR_OPERATING_SYSTEM;
    copy->file_size = status.st_size;
    char *bytes = mmap(NULL, copy->file_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return bytes == MAP_FAILED ? CUDA_ERROR_OUT_OF_MEMORY : mirror_create(&copy->mirror, bytes);
}

CUresult copy_load(struct copy *copy, struct context *context, int file) {
    CUresult code = map_file(copy, file);
    /* Addresses come first, before a context takes some of its own. */
    code = code ?: reserve_addresses(copy);
    code = code ?: context_open(context, copy->mirror.manifest->device_uuid);
    if (!code)
        context_terms_apply(&copy->mirror.manifest->context_terms);
    code = code ?: map_memory(copy, &context->gpu);
    code = code ?: load_module(copy);
    code = code ?: place_pieces(copy);
    return code ?: mirror_fill(&copy->mirror, &context->gpu);
}

CUresult copy_unload(struct copy *copy) {
    CUresult code = driver.cuModuleUnload(copy->module);
    modules_unload(&copy->variants);
    munmap(copy->mirror.file, copy->file_size);
    mirror_destroy(&copy->mirror);
    LIST_EACH (run, copy->mapped)
        code = code ?: driver.cuMemUnmap(run->begin, run->size);
    LIST_EACH (run, copy->reserved)
        code = code ?: driver.cuMemAddressFree(run->begin, run->size);
    free(copy->mapped.items);
    free(copy->reserved.items);
    *copy = (struct copy){0};
    return code;
}
