#include "worker/copy.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* The driver honours a wish for an address only in whole spans of this size. */
enum { SPAN_BYTES = 32 << 20, MIRROR_ALIGNMENT = 256 };

static uint64_t round_up(uint64_t number, uint64_t unit) {
    return (number + unit - 1) / unit * unit;
}

/* The next run of whole units that hold pieces, from `*next` on. */
static bool next_run(const struct copy *copy, uint64_t unit, size_t *next, struct extent *run) {
    *run = (struct extent){0};
    for (; *next < copy->manifest->piece_count; ++*next) {
        const struct piece *piece = &copy->pieces[*next];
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
    const uint64_t *images = (const uint64_t *)(copy->file + copy->manifest->images);
    for (size_t index = 0; index < copy->manifest->image_count; index++) {
        CUfunction marker;
        CUresult code = driver.cuModuleLoadData(&copy->module, copy->file + images[index]);
        if (code == CUDA_ERROR_OUT_OF_MEMORY)
            return code;
        if (code)
            continue;
        if (driver.cuModuleGetFunction(&marker, copy->module, copy->file + copy->manifest->marker_name) == CUDA_SUCCESS)
            return CUDA_SUCCESS;
        (void)driver.cuModuleUnload(copy->module);
    }
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
}

/* Each piece has the alignment in the mirror that it has live, so that the two can be read word by word. */
static CUresult place_pieces(struct copy *copy, uint64_t *mirror_bytes) {
    CUresult code = CUDA_SUCCESS;
    for (size_t index = 0; !code && index < copy->manifest->piece_count; index++) {
        const struct piece *piece = &copy->pieces[index];
        struct place *place = &copy->places[index];
        if (piece->global_name)
            code = driver.cuModuleGetGlobal(&place->live, NULL, copy->module, copy->file + piece->global_name);
        place->live += piece->address;
        place->start = *mirror_bytes + place->live % MIRROR_ALIGNMENT;
        *mirror_bytes = round_up(place->start + piece->size, MIRROR_ALIGNMENT);
    }
    return code;
}

CUresult copy_upload(const struct copy *copy, const struct gpu *gpu, size_t piece) {
    return driver.cuMemcpyHtoDAsync(copy->places[piece].start, copy->file + copy->pieces[piece].contents,
                                    copy->pieces[piece].size, gpu->stream);
}

static CUresult fill_mirror(struct copy *copy, const struct gpu *gpu) {
    uint64_t mirror_bytes = MIRROR_ALIGNMENT;
    CUresult code = place_pieces(copy, &mirror_bytes);
    code = code ?: driver.cuMemAlloc(&copy->mirror, mirror_bytes);
    code = code ?: driver.cuMemAlloc(&copy->summaries, (copy->manifest->piece_count + 1) * sizeof(struct summary));
    if (!code && mirror_bytes > (uint64_t)gpu->cache_bytes / 2)
        code = driver.cuMemAlloc(&copy->cache_filler, gpu->flush_bytes);
    for (size_t index = 0; !code && index < copy->manifest->piece_count; index++) {
        copy->places[index].start += copy->mirror;
        code = copy_upload(copy, gpu, index);
    }
    return code ?: driver.cuStreamSynchronize(gpu->stream);
}

static CUresult map_file(struct copy *copy, int file) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return CUDA_ERROR_OPERATING_SYSTEM;
    copy->file_size = status.st_size;
    copy->file = mmap(NULL, copy->file_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (copy->file == MAP_FAILED)
        return CUDA_ERROR_OUT_OF_MEMORY;
    copy->manifest = (struct manifest *)copy->file;
    return CUDA_SUCCESS;
}

CUresult copy_load(struct copy *copy, struct gpu *gpu, int file) {
    CUresult code = map_file(copy, file);
    if (code)
        return code;
    copy->pieces = (const struct piece *)(copy->file + copy->manifest->pieces);
    copy->places = calloc(copy->manifest->piece_count + 1, sizeof *copy->places);
    /* Addresses come first, before a context takes some of its own. */
    code = copy->places ? reserve_addresses(copy) : CUDA_ERROR_OUT_OF_MEMORY;
    code = code ?: gpu_open(gpu, copy->manifest->device_uuid);
    code = code ?: map_memory(copy, gpu);
    code = code ?: load_module(copy);
    return code ?: fill_mirror(copy, gpu);
}

CUresult copy_unload(struct copy *copy) {
    CUresult code = driver.cuModuleUnload(copy->module);
    code = code ?: driver.cuMemFree(copy->mirror);
    code = code ?: driver.cuMemFree(copy->summaries);
    if (!code && copy->cache_filler)
        code = driver.cuMemFree(copy->cache_filler);
    LIST_EACH (run, copy->mapped)
        code = code ?: driver.cuMemUnmap(run->begin, run->size);
    LIST_EACH (run, copy->reserved)
        code = code ?: driver.cuMemAddressFree(run->begin, run->size);
    munmap(copy->file, copy->file_size);
    free(copy->places);
    free(copy->mapped.items);
    free(copy->reserved.items);
    *copy = (struct copy){0};
    return code;
}
