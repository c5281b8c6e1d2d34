#include "runners/turn.h"

#include "system/clock.h"
#include "system/paths.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { POLL_INTERVAL_US = 100 };

int turn_take(const char *folder, const struct device *device, struct obstacle *obstacle) {
    struct digest name = {0};
    digest_add(&name, &device->uuid, sizeof device->uuid);
    struct path locks = path_format("%s/locks", folder),
                path = path_format("%s/%016llx", locks.text, (unsigned long long)name.low);
    int turn = folder_make(locks.text) ? open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (turn < 0) {
        obstruct(obstacle, OBSTACLE_MACHINE, "cannot open %s: %s", path.text, strerror(errno));
        return -1;
    }
    /* On a file system without locks, tuning goes on without one. */
    if (flock(turn, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return turn;
    close(turn);
    obstruct(obstacle, OBSTACLE_BUSY, "another process is tuning on this GPU");
    return -1;
}

void turn_give_back(int turn) {
    flock(turn, LOCK_UN); /* closing is not enough if the program has forked meanwhile */
    close(turn);
}

static bool wait_for_event(CUevent event, CUresult code, double deadline_s, struct obstacle *obstacle) {
    code = code ?: driver.cuEventQuery(event);
    while (code == CUDA_ERROR_NOT_READY && clock_now_s() < deadline_s) {
        usleep(POLL_INTERVAL_US);
        code = driver.cuEventQuery(event);
    }
    if (event)
        (void)driver.cuEventDestroy(event);
    if (code == CUDA_ERROR_NOT_READY)
        return obstruct(obstacle, OBSTACLE_BUSY, "the work before the site did not finish within the budget");
    return !code || obstruct(obstacle, OBSTACLE_MACHINE, "the work before the site has failed: %s", driver_error(code));
}

bool stream_wait(CUstream stream, double deadline_s, struct obstacle *obstacle) {
    CUevent event = NULL;
    CUresult code = driver.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING);
    code = code ?: driver.cuEventRecord(event, stream);
    return wait_for_event(event, code, deadline_s, obstacle);
}

bool device_wait(double deadline_s, struct obstacle *obstacle) {
    CUcontext context = NULL;
    CUevent event = NULL;
    CUresult code = driver.cuCtxGetCurrent(&context) ?: driver.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING);
    code = code ?: driver.cuCtxRecordEvent(context, event);
    return wait_for_event(event, code, deadline_s, obstacle);
}

static bool stream_is_capturing(CUstream stream) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return driver.cuStreamIsCapturing(stream, &status) == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ||
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}

/* The legacy stream answers for every blocking stream, of any thread. */
bool site_is_being_captured(const struct gputune_call *call) {
    return stream_is_capturing(call->stream) ||
           (call->site->is_region && (call->is_capturing || stream_is_capturing(CU_STREAM_LEGACY)));
}
