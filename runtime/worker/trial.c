#include "worker/trial.h"

#include "gpu/counters.h"
#include "gpu/device.h"

static CUresult wait_for_gpu(const struct trial *trial) {
    return driver.cuStreamSynchronize(trial->gpu->stream);
}

/* Asking for an attribute also loads the kernel, which could deadlock if it happened behind the gate. */
static CUresult find_kernel(struct trial *trial) {
    const struct manifest *manifest = trial->copy->manifest;
    CUresult code = driver.cuModuleGetFunction(&trial->kernel, trial->copy->module, manifest->kernel_name);
    return code ?: function_allow_shared(trial->kernel, manifest->launch.shared_bytes);
}

static CUresult launch(void *context) {
    struct trial *trial = context;
    struct gputune_launch *launch = &trial->copy->manifest->launch;
    void *arguments[GPUTUNE_MOST_ARGUMENTS];
    for (unsigned index = 0; index < launch->argument_count; index++)
        arguments[index] = launch->bytes + launch->arguments[index].offset;
    CUresult code = driver.cuLaunchKernel(trial->kernel, launch->grid[0], launch->grid[1], launch->grid[2],
                                          launch->block[0], launch->block[1], launch->block[2], launch->shared_bytes,
                                          trial->gpu->stream, arguments, NULL);
    trial->was_refused = code;
    trial->has_launched = !code;
    return code;
}

static CUresult restore(const struct trial *trial, bool restores_all) {
    const struct copy *copy = trial->copy;
    CUresult code = CUDA_SUCCESS;
    for (size_t index = 0; !code && index < copy->manifest->piece_count; index++)
        if (restores_all || copy->places[index].was_ever_changed)
            code = driver.cuMemcpyAsync(copy->places[index].live, copy->places[index].start, copy->pieces[index].size,
                                        trial->gpu->stream);
    return code;
}

static CUresult summarize_piece(const struct trial *trial, size_t index) {
    const struct copy *copy = trial->copy;
    uint64_t skip = copy->places[index].live % 8, end = skip + copy->pieces[index].size;
    CUdeviceptr live = copy->places[index].live - skip, start = copy->places[index].start - skip;
    CUdeviceptr total = copy->summaries + index * sizeof(struct summary);
    return gpu_launch(trial->gpu, trial->gpu->summarize, end / 8, (void *[]){&live, &start, &skip, &end, &total});
}

static CUresult summarize(const struct trial *trial) {
    struct copy *copy = trial->copy;
    struct summary *summaries = (struct summary *)(copy->file + copy->manifest->summaries);
    size_t count = copy->manifest->piece_count, bytes = count * sizeof *summaries;
    CUresult code = driver.cuMemsetD8Async(copy->summaries, 0, bytes, trial->gpu->stream);
    for (size_t index = 0; !code && index < count; index++)
        code = summarize_piece(trial, index);
    code = code ?: driver.cuMemcpyDtoHAsync(summaries, copy->summaries, bytes, trial->gpu->stream);
    code = code ?: wait_for_gpu(trial);
    for (size_t index = 0; index < count; index++)
        copy->places[index].was_ever_changed |= summaries[index].changed_words != 0;
    return code;
}

CUresult trial_run(struct trial *trial) {
    CUresult code = find_kernel(trial);
    code = code ?: restore(trial, true);
    code = code ?: launch(trial);
    return code ?: summarize(trial);
}

CUresult trial_fetch(struct trial *trial, size_t piece) {
    const struct copy *copy = trial->copy;
    CUresult code = driver.cuMemcpyDtoHAsync(copy->file + copy->manifest->fetched, copy->places[piece].live,
                                             copy->pieces[piece].size, trial->gpu->stream);
    return code ?: wait_for_gpu(trial);
}

/* The probe is the launch's own result with bits flipped, so it differs from whatever the launch writes. Where a second
 * launch overwrites it, it becomes the starting state; elsewhere the program's data stay. */
static CUresult poison_with(struct trial *trial, size_t index, CUdeviceptr probe) {
    const struct gpu *gpu = trial->gpu;
    const struct piece *piece = &trial->copy->pieces[index];
    struct place *place = &trial->copy->places[index];
    uint64_t size = piece->size, stride = piece->poison_stride, bits = piece->poison_bits;
    CUdeviceptr total = trial->copy->summaries;
    CUresult code = restore(trial, true) ?: launch(trial);
    code = code ?: gpu_launch(gpu, gpu->spoil, size, (void *[]){&probe, &place->live, &size, &stride, &bits});
    code = code ?: restore(trial, true);
    code = code ?: driver.cuMemcpyAsync(place->live, probe, size, gpu->stream);
    code = code ?: launch(trial);
    code = code ?: driver.cuMemsetD8Async(total, 0, sizeof(uint64_t), gpu->stream);
    code = code
               ?: gpu_launch(gpu, gpu->keep_overwritten, size,
                             (void *[]){&place->start, &probe, &place->live, &size, &total});
    code = code ?: driver.cuMemcpyDtoHAsync(&trial->reply->poisoned_bytes, total, sizeof(uint64_t), gpu->stream);
    return code ?: wait_for_gpu(trial);
}

CUresult trial_poison(struct trial *trial, size_t piece) {
    CUdeviceptr probe;
    CUresult code = find_kernel(trial);
    code = code ?: driver.cuMemAlloc(&probe, trial->copy->pieces[piece].size);
    code = code ?: poison_with(trial, piece, probe);
    return code ?: driver.cuMemFree(probe);
}

/* By reading: lines filled by writing would be written back while the variant runs, and count as its traffic. */
static CUresult flush_cache(const struct trial *trial) {
    struct copy *copy = trial->copy;
    uint64_t skip = 0, end = trial->gpu->flush_bytes;
    CUdeviceptr unused_total = copy->summaries;
    return gpu_launch(trial->gpu, trial->gpu->summarize, end / 8,
                      (void *[]){&copy->cache_filler, &copy->cache_filler, &skip, &end, &unused_total});
}

/* Data that fit in the cache are timed warm, as a program's repeated launches find them. Of larger data, the part that
 * restoring left in the cache would flatter whichever variant reads that part first. */
static CUresult prepare_for_measuring(void *context) {
    const struct trial *trial = context;
    CUresult code = restore(trial, false);
    if (!code && trial->copy->cache_filler)
        code = flush_cache(trial);
    return code ?: wait_for_gpu(trial);
}

static CUresult launch_behind_gate(struct trial *trial) {
    const struct gpu *gpu = trial->gpu;
    volatile int *is_open = gpu->gate_is_open;
    *is_open = 0;
    CUresult code = driver.cuLaunchKernel(gpu->gate, 1, 1, 1, 1, 1, 1, 0, gpu->stream, (void *[]){&is_open}, NULL);
    code = code ?: driver.cuEventRecord(gpu->began, gpu->stream);
    code = code ?: launch(trial);
    code = code ?: driver.cuEventRecord(gpu->ended, gpu->stream);
    *is_open = 1;
    return code ?: wait_for_gpu(trial);
}

CUresult trial_time(struct trial *trial) {
    float elapsed_ms = 0;
    CUresult code = find_kernel(trial);
    code = code ?: prepare_for_measuring(trial);
    code = code ?: launch_behind_gate(trial);
    code = code ?: driver.cuEventElapsedTime(&elapsed_ms, trial->gpu->began, trial->gpu->ended);
    trial->reply->time_us = 1e3 * elapsed_ms;
    return code;
}

CUresult trial_count(struct trial *trial) {
    struct counted_work work = {prepare_for_measuring, launch, trial};
    CUresult code = find_kernel(trial);
    if (!code && !counters_read(&work, trial->reply->counters, &trial->reply->message))
        trial->reply->outcome = OUTCOME_NO_COUNTERS;
    return code ?: wait_for_gpu(trial);
}
