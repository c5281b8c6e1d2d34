#include "library/process.h"

#include "log/console.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct process process = {.state_mutex = PTHREAD_MUTEX_INITIALIZER, .work_mutex = PTHREAD_MUTEX_INITIALIZER};

static struct path find_helper(const char *name) {
    Dl_info library;
    struct path path = {""};
    if (!dladdr(&process, &library) || !realpath(library.dli_fname, path.text))
        return path_format("%s", name);
    return path_format("%.*s/../libexec/%s", (int)(strrchr(path.text, '/') - path.text), path.text, name);
}

static void mark_forked_child(void) {
    process.is_forked_child = true;
    if (process.connection.is_open)
        close(process.connection.socket); /* or the worker would outlive the parent */
    process.connection.is_open = false;
}

static void initialize(void) {
    process.settings = settings_read();
    process.connection.program = find_helper("gputune-worker");
    process.builder_program = find_helper("gputune-builder");
    log_begin(&process.log, process.settings.folder.text);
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
    pthread_mutex_unlock(&process.state_mutex);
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
