#include "library/process.h"

#include "cache/caps.h"
#include "log/console.h"
#include "system/descriptors.h"
#include "system/trust.h"
#include <stdlib.h>

__thread bool is_choosing;
static struct process process = {.state_mutex = PTHREAD_MUTEX_INITIALIZER, .work_mutex = PTHREAD_MUTEX_INITIALIZER};

static void mark_forked_child(void) {
    process.is_forked_child = true;
    descriptors_close_all();
}

/* Empty if no log may be left there. */
static const char *folder_for_log(void) {
    const char *folder = process.settings.folder.text;
    return folder_make(folder) && !*trust_refusal(folder).text ? folder : "";
}

static void initialize(void) {
    process.settings = settings_read();
    process.connection.program = path_installed("libexec/gputune-worker");
    process.builder_program = path_installed("libexec/gputune-builder");
    log_begin(&process.log, folder_for_log());
    process_note(&process, process.settings.complaint.text);
    if (process.settings.mode != MODE_OFF)
        driver_load(&process.driver_failure);
    pthread_atfork(NULL, NULL, mark_forked_child);
}

struct process *process_get(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize);
    return &process;
}

/* A signal handler may have called exit() while its thread held the mutex. */
__attribute__((destructor)) static void finish_log(void) {
    if (process.is_forked_child || pthread_mutex_trylock(&process.state_mutex) != 0)
        return;
    log_write(&process.log);
    caps_enforce(&process.settings);
    pthread_mutex_unlock(&process.state_mutex);
}

void process_write_log_if_due(struct process *own) {
    log_write_if_due(&own->log);
    caps_enforce(&own->settings);
}

bool process_is_under_tool(void) {
    static const char *const signs[] = {"CUDA_INJECTION64_PATH", "NV_SANITIZER_INJECTION_PORT_BASE",
                                        "NV_COMPUTE_PROFILER_PERFWORKS_DIR", "NSYS_PROFILING_SESSION_ID"};
    for (size_t index = 0; index < COUNT_OF(signs); index++)
        if (getenv(signs[index]))
            return true;
    return false;
}

static CUresult current_device(const struct gputune_call *call, CUdevice *handle) {
    CUcontext context = NULL;
    /* If the launch is this thread's first CUDA call, the program's runtime has yet to give it a context. */
    if (driver.cuCtxGetCurrent(&context) || !context)
        call->kernel_function(call->written->kernel);
    return driver.cuCtxGetDevice(handle);
}

const struct device *process_device(struct process *own, const struct gputune_call *call, struct obstacle *obstacle) {
    CUdevice handle = 0;
    if (*own->driver_failure.text) {
        obstruct(obstacle, OBSTACLE_MACHINE, "%s", own->driver_failure.text);
        return NULL;
    }
    CUresult code = current_device(call, &handle) ?: handle < MOST_DEVICES ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
    pthread_mutex_lock(&own->state_mutex);
    if (!code && !own->devices[handle].is_known)
        code = device_read(handle, &own->devices[handle]);
    pthread_mutex_unlock(&own->state_mutex);
    if (code)
        obstruct(obstacle, OBSTACLE_MACHINE, "there is no GPU to use: %s", driver_error(code));
    return code ? NULL : &own->devices[handle];
}

void process_note(struct process *own, const char *note) {
    if (!*note)
        return;
    pthread_mutex_lock(&own->state_mutex);
    if (log_add_note(&own->log, note))
        console_say(own->settings.verbosity, note);
    pthread_mutex_unlock(&own->state_mutex);
}
