#include "worker/launch.h"

#include "gpu/counters.h"
#include "gpu/device.h"
#include "system/clock.h"

/* The gate gives up soon after this, and the sample would then include the host's delay. */
static const double gate_patience_s = 0.08;

/* Asking for an attribute also loads the kernel, which could deadlock if it happened behind the gate. */
static CUresult find_kernel(struct launch *launch) {
    const struct manifest *manifest = launch->copy->mirror.manifest;
    launch->module = launch->copy->module;
    CUresult code = *manifest->module.path.text
                        ? modules_find(&launch->copy->variants, &manifest->module, &launch->module)
                        : CUDA_SUCCESS;
    code = code ?: driver.cuModuleGetFunction(&launch->kernel, launch->module, manifest->kernel_name);
    if (!code && kernel_terms_are_set(&manifest->kernel_terms))
        code = kernel_terms_apply(launch->kernel, &manifest->kernel_terms);
    return code ?: kernel_allow_shared(launch->kernel, manifest->launch.shared_bytes);
}

/* As the program will have to before each launch, so it is timed too. */
static CUresult copy_constants(const struct launch *launch) {
    const struct variant_module *module = &launch->copy->mirror.manifest->module;
    CUresult code = CUDA_SUCCESS;
    for (const struct constant_link *link = module->links; !code && link < module->links + module->link_count; link++) {
        CUdeviceptr from = 0, to = 0;
        code = driver.cuModuleGetGlobal(&from, NULL, launch->copy->module, link->in_program);
        code = code ?: driver.cuModuleGetGlobal(&to, NULL, launch->module, link->in_variant);
        code = code ?: driver.cuMemcpyAsync(to, from, link->size, launch->context->gpu.stream);
    }
    return code;
}

static CUresult start(void *context) {
    struct launch *launch = context;
    struct gputune_launch *given = &launch->copy->mirror.manifest->launch;
    void *arguments[GPUTUNE_MOST_ARGUMENTS];
    for (unsigned index = 0; index < given->argument_count; index++)
        arguments[index] = given->bytes + given->arguments[index].offset;
    CUresult code = copy_constants(launch);
    if (code)
        return code;
    code = driver.cuLaunchKernel(launch->kernel, given->grid[0], given->grid[1], given->grid[2], given->block[0],
                                 given->block[1], given->block[2], given->shared_bytes, launch->context->gpu.stream,
                                 arguments, NULL);
    launch->was_refused = code;
    launch->has_launched = !code;
    return code;
}

static CUresult prepare(void *launch) {
    return trial_prepare_measuring(&((struct launch *)launch)->trial);
}

static CUresult start_behind_gate(struct launch *launch, bool *was_late) {
    const struct gpu *gpu = &launch->context->gpu;
    volatile int *is_open = launch->context->gate_is_open;
    double closed_s = clock_now_s();
    *is_open = 0;
    CUresult code = driver.cuLaunchKernel(gpu->gate, 1, 1, 1, 1, 1, 1, 0, gpu->stream, (void *[]){&is_open}, NULL);
    code = code ?: driver.cuEventRecord(gpu->began, gpu->stream);
    code = code ?: start(launch);
    code = code ?: driver.cuEventRecord(gpu->ended, gpu->stream);
    *is_open = 1;
    *was_late = clock_now_s() - closed_s > gate_patience_s;
    return code ?: driver.cuStreamSynchronize(gpu->stream);
}

static CUresult take_time(struct launch *launch, struct reply *reply) {
    const struct gpu *gpu = &launch->context->gpu;
    float elapsed_ms = 0;
    bool was_late = false;
    CUresult code = prepare(launch) ?: start_behind_gate(launch, &was_late);
    if (!code && was_late)
        code = prepare(launch) ?: start_behind_gate(launch, &was_late);
    code = code ?: driver.cuEventElapsedTime(&elapsed_ms, gpu->began, gpu->ended);
    reply->time_us = 1e3 * elapsed_ms;
    return code;
}

static CUresult flush(void *launch) {
    return trial_flush_cache(&((struct launch *)launch)->trial);
}

static CUresult count(struct launch *launch, struct reply *reply) {
    const struct mirror *mirror = &launch->copy->mirror;
    struct counted_work work = {prepare, start, launch, mirror->cache_filler ? flush : NULL};
    if (!counters_read(&mirror->manifest->metrics, &work, reply->counters, &reply->message))
        reply->outcome = OUTCOME_NO_COUNTERS;
    reply->resources = function_resources(launch->kernel);
    return driver.cuStreamSynchronize(launch->context->gpu.stream);
}

CUresult launch_carry_out(struct launch *launch, struct request request, struct reply *reply) {
    launch->trial = (struct trial){&launch->context->gpu, &launch->copy->mirror, reply, start, launch, false};
    if (request.kind == REQUEST_STOP_COUNTING) {
        counters_stop();
        return CUDA_SUCCESS;
    }
    if (request.kind == REQUEST_PREPARE_COUNTERS) {
        reply->outcome = counters_prepare(&launch->copy->mirror.manifest->metrics) ? OUTCOME_DONE : OUTCOME_NO_COUNTERS;
        return CUDA_SUCCESS;
    }
    bool launches = request.kind != REQUEST_FETCH && request.kind != REQUEST_UNPOISON;
    CUresult code = launches ? find_kernel(launch) : CUDA_SUCCESS;
    if (request.kind == REQUEST_TIME)
        return code ?: take_time(launch, reply);
    return code ?: request.kind == REQUEST_COUNT ? count(launch, reply) : trial_carry_out(&launch->trial, request);
}
