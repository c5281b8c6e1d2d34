#include "command/machine.h"

#include <cusparse.h>
#include <gputune.h>

void must_cuda(cudaError_t error) {
    if (error)
        die(EXIT_FAILURE, "CUDA failed: %s", cudaGetErrorString(error));
}

struct machine machine_describe(void) {
    struct machine machine = {0};
    int device = 0, major = 0, minor = 0, patch = 0;
    cudaError_t error = cudaGetDevice(&device) ?: cudaGetDeviceProperties(&machine.device, device);
    if (error)
        die(EXIT_FAILURE, "this needs a GPU, and CUDA answers: %s", cudaGetErrorString(error));
    cusparseGetProperty(MAJOR_VERSION, &major);
    cusparseGetProperty(MINOR_VERSION, &minor);
    cusparseGetProperty(PATCH_LEVEL, &patch);
    snprintf(machine.cusparse, sizeof machine.cusparse, "%d.%d.%d", major, minor, patch);
    return machine;
}

const char *machine_count(const struct counting *counting, double *values) {
    enum gputune_counting outcome;
    do {
        counting->work(counting->context, false);
        gputune_counters_begin(counting->metrics, counting->metric_count);
        counting->work(counting->context, true);
        outcome = gputune_counters_end(values);
    } while (outcome == GPUTUNE_COUNT_AGAIN);
    return outcome == GPUTUNE_COUNTED ? NULL : gputune_counters_error();
}

json_t *counters_json(const char *const *metrics, int count, const double *values) {
    json_t *counters = json_object();
    for (int metric = 0; metric < count; metric++)
        json_object_set_new(counters, metrics[metric], number_or_null(values[metric]));
    return counters;
}
