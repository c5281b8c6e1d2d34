#include "bench/trial.h"

static CUresult wait_for_gpu(const struct trial *trial) {
    return driver.cuStreamSynchronize(trial->gpu->stream);
}

CUresult trial_restore(const struct trial *trial, bool restores_all) {
    const struct mirror *mirror = trial->mirror;
    CUresult code = CUDA_SUCCESS;
    for (size_t index = 0; !code && index < mirror->manifest->piece_count; index++)
        if ((restores_all && !trial->is_in_place) ||
            (mirror->places[index].was_ever_changed && !mirror->places[index].is_off_limits))
            code = driver.cuMemcpyAsync(mirror->places[index].live, mirror->places[index].start,
                                        mirror->pieces[index].size, trial->gpu->stream);
    return code;
}

static CUresult summarize_piece(const struct trial *trial, size_t index) {
    const struct mirror *mirror = trial->mirror;
    uint64_t skip = mirror->places[index].live % 8, end = skip + mirror->pieces[index].size;
    CUdeviceptr live = mirror->places[index].live - skip, start = mirror->places[index].start - skip;
    CUdeviceptr total = mirror->summaries + index * sizeof(struct summary);
    return gpu_launch(trial->gpu, trial->gpu->summarize, end / 8, (void *[]){&live, &start, &skip, &end, &total});
}

CUresult trial_summarize(const struct trial *trial) {
    struct mirror *mirror = trial->mirror;
    struct summary *summaries = (struct summary *)(mirror->file + mirror->manifest->summaries);
    size_t count = mirror->manifest->piece_count, bytes = count * sizeof *summaries;
    CUresult code = driver.cuMemsetD8Async(mirror->summaries, 0, bytes, trial->gpu->stream);
    for (size_t index = 0; !code && index < count; index++)
        code = summarize_piece(trial, index);
    code = code ?: driver.cuMemcpyDtoHAsync(summaries, mirror->summaries, bytes, trial->gpu->stream);
    code = code ?: wait_for_gpu(trial);
    for (size_t index = 0; !code && index < count; index++)
        mirror->places[index].was_ever_changed |= summaries[index].changed_words != 0;
    return code;
}

static CUresult fetch(const struct trial *trial, size_t piece) {
    const struct mirror *mirror = trial->mirror;
    CUresult code = driver.cuMemcpyDtoHAsync(mirror->file + mirror->manifest->fetched, mirror->places[piece].live,
                                             mirror->pieces[piece].size, trial->gpu->stream);
    return code ?: wait_for_gpu(trial);
}

/* The probe is the work's own result, spoilt, so it differs from what the work writes. Where a second run overwrites
 * it, it becomes the starting state; elsewhere the program's data stay. */
static CUresult poison_with(const struct trial *trial, size_t index, CUdeviceptr probe) {
    const struct gpu *gpu = trial->gpu;
    const struct piece *piece = &trial->mirror->pieces[index];
    struct place *place = &trial->mirror->places[index];
    uint64_t size = piece->size, stride = piece->poison_stride, bits = piece->poison_bits;
    uint64_t unit = piece->poison == POISON_HALVED ? stride : 1;
    CUfunction spoil = piece->poison == POISON_HALVED ? gpu->halve : gpu->spoil;
    CUdeviceptr total = trial->mirror->summaries;
    place->was_ever_changed |= trial->is_in_place;
    CUresult code = trial_restore(trial, true) ?: trial->work(trial->context);
    code = code ?: gpu_launch(gpu, spoil, size, (void *[]){&probe, &place->live, &size, &stride, &bits});
    code = code ?: trial_restore(trial, true);
    code = code ?: driver.cuMemcpyAsync(place->live, probe, size, gpu->stream);
    code = code ?: trial->work(trial->context);
    code = code ?: driver.cuMemsetD8Async(total, 0, sizeof(uint64_t), gpu->stream);
    code = code
               ?: gpu_launch(gpu, gpu->keep_overwritten, size,
                             (void *[]){&place->start, &probe, &place->live, &size, &unit, &total});
    code = code ?: driver.cuMemcpyDtoHAsync(&trial->reply->poisoned_strides, total, sizeof(uint64_t), gpu->stream);
    return code ?: wait_for_gpu(trial);
}

static CUresult poison(const struct trial *trial, size_t piece) {
    CUdeviceptr probe;
    CUresult code = driver.cuMemAlloc(&probe, trial->mirror->pieces[piece].size);
    if (code)
        return code;
    code = poison_with(trial, piece, probe);
    (void)driver.cuMemFree(probe);
    return code;
}

CUresult trial_carry_out(const struct trial *trial, struct request request) {
    switch (request.kind) {
    case REQUEST_RUN:
        return trial_restore(trial, true) ?: trial->work(trial->context) ?: trial_summarize(trial);
    case REQUEST_FETCH:
        return fetch(trial, request.piece);
    case REQUEST_POISON:
        return poison(trial, request.piece);
    case REQUEST_UNPOISON:
        return mirror_upload(trial->mirror, trial->gpu, request.piece);
    default:
        return CUDA_ERROR_INVALID_VALUE;
    }
}

/* By reading: lines filled by writing would be written back while the variant runs, and count as its traffic. */
CUresult trial_flush_cache(const struct trial *trial) {
    struct mirror *mirror = trial->mirror;
    uint64_t skip = 0, end = trial->gpu->flush_bytes;
    CUdeviceptr unused_total = mirror->summaries;
    return gpu_launch(trial->gpu, trial->gpu->summarize, end / 8,
                      (void *[]){&mirror->cache_filler, &mirror->cache_filler, &skip, &end, &unused_total});
}

/* Data that fit in the cache are timed warm, as a program's repeated launches find them. Of larger data, the part that
 * restoring left in the cache would flatter whichever variant reads that part first. */
CUresult trial_prepare_measuring(const struct trial *trial) {
    CUresult code = trial_restore(trial, false);
    if (!code && trial->mirror->cache_filler)
        code = trial_flush_cache(trial);
    return code ?: wait_for_gpu(trial);
}
