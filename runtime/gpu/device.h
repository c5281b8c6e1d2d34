/* The GPU that the calling thread is using, and which launches it can run. */
#pragma once
#include "core/situation.h"
#include "gpu/addresses.h"

struct device {
    bool is_known;
    CUdevice handle;
    CUuuid uuid;
    char name[128];
    int driver_version, major_version, minor_version, compute_mode, uses_mps;
    int most_threads, most_shared_bytes, largest_block[3], largest_grid[3];
    struct capacity capacity;
};

CUresult device_read(CUdevice handle, struct device *device);
/* The same for GPUs on which one tuning result holds. */
struct digest device_kind(const struct device *device);
/* These give zero where the driver does not answer. */
struct hardware device_hardware(const struct device *device);
int function_attribute(CUfunction function, CUfunction_attribute attribute);
struct resources function_resources(CUfunction function);
/* The function may be null, which the program's runtime gives when it fails. */
CUresult function_module(CUfunction function, CUmodule *module);
/* Loads a fat binary if it has this kernel. Otherwise `module` is null. */
CUresult module_load_marked(CUmodule *module, const void *image, const char *marker);
/* Empty if the launch is within the limits of the device and of its kernel. */
struct phrase device_refusal(const struct device *device, struct resources resources,
                             const struct gputune_launch *launch);
