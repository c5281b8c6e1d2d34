/* Whether trials can run here. Each check does what tuning would do, in little. */
#include "cli/checkup.h"

#include "bench/gpu.h"
#include "cli/page.h"
#include "gpu/counters.h"
#include "gpu/device.h"
#include "gpu/profiler.h"
#include "runners/connection.h"
#include <stdlib.h>

struct patient {
    struct device device;
    struct phrase subject;
    struct gpu gpu;
    CUdeviceptr word;
    size_t free_bytes, all_bytes;
};

static bool check_driver(struct checkup *checkup) {
    struct phrase failure;
    int version = 0, needed = checkup->toolkit_version ?: CUDA_VERSION;
    if (!driver_load(&failure)) {
        checkup_tell(checkup, GRADE_FAILED, "driver", "%s", failure.text);
        checkup_advise("install NVIDIA's driver for CUDA %s or later; start a container with --gpus all",
                       version_text(needed).text);
        return false;
    }
    (void)driver.cuDriverGetVersion(&version);
    enum grade grade = version / 1000 < needed / 1000 ? GRADE_FAILED : version < needed ? GRADE_WARNING : GRADE_OK;
    checkup_tell(checkup, grade, "driver", "for CUDA %s%s", version_text(version).text,
                 grade == GRADE_OK        ? ""
                 : grade == GRADE_WARNING ? ", older than the toolkit, so it cannot compile that toolkit's PTX"
                                          : ", which cannot run the toolkit's programs");
    if (grade != GRADE_OK)
        checkup_advise("install a driver for CUDA %s or later%s", version_text(needed).text,
                       grade == GRADE_WARNING ? ", or build with -arch=native" : "");
    return true;
}

static CUresult run_kernel(void *context) {
    struct patient *patient = context;
    uint64_t one = 1;
    return gpu_launch(&patient->gpu, patient->gpu.spoil, 1,
                      (void *[]){&patient->word, &patient->word, &one, &one, &one});
}

static CUresult wait_for_gpu(void *patient) {
    return driver.cuStreamSynchronize(((struct patient *)patient)->gpu.stream);
}

static CUresult try_gpu(struct patient *patient, CUdevice handle) {
    CUcontext context = NULL;
    CUresult code = driver.cuDevicePrimaryCtxRetain(&context, handle);
    code = code ?: driver.cuCtxSetCurrent(context);
    code = code ?: driver.cuMemGetInfo(&patient->free_bytes, &patient->all_bytes);
    code = code ?: gpu_open(&patient->gpu);
    code = code ?: driver.cuMemAlloc(&patient->word, sizeof(uint64_t));
    return code ?: run_kernel(patient) ?: wait_for_gpu(patient);
}

static void check_counters(struct checkup *checkup, struct patient *patient) {
    struct metric_set set = metric_set_of((const char *[]){metric_names[METRIC_INSTRUCTIONS], NULL});
    struct phrase failure;
    double values[METRIC_COUNT];
    if (!checkup->settings.reads_counters)
        return checkup_tell(checkup, GRADE_OK, "counters", "not wanted: GPUTUNE_COUNTERS is off");
    bool has_read =
        counters_read(&set, &(struct counted_work){wait_for_gpu, run_kernel, patient, NULL}, values, &failure);
    counters_stop();
    if (has_read)
        return checkup_tell(checkup, GRADE_OK, "counters", "read on %s", patient->subject.text);
    checkup_tell(checkup, GRADE_WARNING, "counters", "%s", failure.text);
    checkup_advise("%s. Tuning works without counters, and GPUTUNE_COUNTERS=off spares the attempt",
                   profiler_was_denied()
                       ? "run as root, or put 'options nvidia NVreg_RestrictProfilingToAdminUsers=0' in a file in "
                         "/etc/modprobe.d and reboot; start a container with --cap-add SYS_ADMIN"
                       : "install the toolkit's CUPTI, and stop other profilers and monitors");
}

/* Returns whether launches can be tuned on it. */
static bool check_gpu(struct checkup *checkup, int ordinal, struct patient *patient) {
    CUdevice handle = 0;
    const struct device *device = &patient->device;
    const char *subject = patient->subject.text;
    patient->subject = phrase_format("GPU %d", ordinal);
    CUresult code = driver.cuDeviceGet(&handle, ordinal) ?: device_read(handle, &patient->device);
    if (!code && (device->uses_mps || device->compute_mode != CU_COMPUTEMODE_DEFAULT)) {
        checkup_tell(checkup, GRADE_WARNING, subject, "%s is %s; stored winners still run", device->name,
                     device->uses_mps ? "under MPS, where a variant's fault would reach other programs"
                                      : "not in the default compute mode, and a launch's trials need a second process");
        checkup_advise("tune once on a GPU of this model %s, with the same GPUTUNE_DIR",
                       device->uses_mps ? "without MPS" : "in the default mode (nvidia-smi -c DEFAULT, as root)");
        return false;
    }
    code = code ?: try_gpu(patient, handle);
    if (code) {
        checkup_tell(checkup, GRADE_WARNING, subject, "%s cannot run a kernel: %s", device->name, driver_error(code));
        checkup_advise(
            "see nvidia-smi for what holds it; for a GPU newer than the toolkit, build gputune with a newer one");
        return false;
    }
    checkup_tell(checkup, GRADE_OK, subject, "%s, sm_%d%d, %s of %s free", device->name, device->major_version,
                 device->minor_version, amount_text((double)patient->free_bytes, "B").text,
                 amount_text((double)patient->all_bytes, "B").text);
    return true;
}

static void check_worker(struct checkup *checkup) {
    struct connection connection = {.program = path_installed("libexec/gputune-worker")};
    struct obstacle obstacle = {0};
    struct reply reply = connection_open(&connection, &obstacle)
                             ? connection_greet(&connection)
                             : (struct reply){.outcome = OUTCOME_FAILED, .message = obstacle.reason};
    connection_close(&connection);
    if (reply.outcome == OUTCOME_DONE)
        return checkup_tell(checkup, GRADE_OK, "worker", "starts and finds the driver");
    checkup_tell(checkup, GRADE_FAILED, "worker", "%s", reply.message.text);
    checkup_advise("run make install again; the worker gets LD_LIBRARY_PATH and the CUDA_ variables, and no preload");
}

void check_gpus(struct checkup *checkup) {
    int count = 0, usable = 0;
    if (!check_driver(checkup))
        return;
    CUresult code = driver.cuInit(0) ?: driver.cuDeviceGetCount(&count);
    for (int ordinal = 0; ordinal < count; ordinal++) {
        struct patient patient = {0};
        bool is_usable = check_gpu(checkup, ordinal, &patient);
        /* The permission is the driver's, so one GPU answers for all. */
        if (is_usable && !usable++)
            check_counters(checkup, &patient);
        gpu_close(&patient.gpu);
    }
    if (usable)
        return check_worker(checkup);
    checkup_tell(checkup, GRADE_FAILED, "GPU", "none can run a launch's trials%s%s", code ? ": " : "",
                 code ? driver_error(code) : "");
    if (!count)
        checkup_advise("see that nvidia-smi lists one, and that CUDA_VISIBLE_DEVICES (now %s) does not hide it",
                       getenv("CUDA_VISIBLE_DEVICES") ? phrase_format("'%s'", getenv("CUDA_VISIBLE_DEVICES")).text
                                                      : "unset");
}
