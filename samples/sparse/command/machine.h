/* The GPU that the command runs on. */
#pragma once
#include "command/command.h"
#include <cuda_runtime_api.h>

struct machine {
    struct cudaDeviceProp device;
    char cusparse[32]; /* its version */
};

void must_cuda(cudaError_t error);
/* Exits if there is no GPU. */
struct machine machine_describe(void);

struct counting {
    const char *const *metrics;
    int metric_count;
    void (*work)(void *context, bool is_counted); /* is called in turns, first to warm up */
    void *context;
};

/* Returns null, or why there are no values. */
const char *machine_count(const struct counting *counting, double *values);
json_t *counters_json(const char *const *metrics, int count, const double *values);
