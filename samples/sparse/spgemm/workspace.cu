#include "spgemm/workspace.cuh"

namespace sparse {

stopwatch::~stopwatch() {
    for (cudaEvent_t event : events)
        cudaEventDestroy(event);
}

void stopwatch::record() {
    if (events.size() == stages.size()) {
        cudaEvent_t event = nullptr;
        events.reserve(events.size() + 1);
        check(cudaEventCreate(&event));
        events.push_back(event);
    }
    check(cudaEventRecord(events[stages.size()], nullptr));
}

void stopwatch::start() {
    stages.clear();
    record();
}

void stopwatch::mark(spgemm_stage stage) {
    stages.push_back(stage);
    record();
}

void stopwatch::read(double (&stage_us)[SPGEMM_STAGE_COUNT]) {
    check(cudaEventSynchronize(events[stages.size()]));
    std::fill_n(stage_us, SPGEMM_STAGE_COUNT, 0.0);
    for (size_t index = 0; index < stages.size(); index++) {
        float elapsed_ms = 0;
        check(cudaEventElapsedTime(&elapsed_ms, events[index], events[index + 1]));
        stage_us[stages[index]] += 1e3 * elapsed_ms;
    }
}

workspace::~workspace() {
    if (handle)
        cusparseDestroy(handle);
}

cusparseHandle_t workspace::library() {
    if (!handle)
        check(cusparseCreate(&handle));
    return handle;
}

} // namespace sparse

sparse_status spgemm_workspace_create(spgemm_workspace **workspace) {
    *workspace = nullptr;
    return sparse::report([&] { *workspace = new spgemm_workspace{std::make_shared<sparse::workspace>()}; });
}

void spgemm_workspace_destroy(spgemm_workspace *workspace) {
    if (workspace)
        workspace->shared->memory.trim();
    delete workspace;
}
