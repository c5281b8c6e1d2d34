/* A replica in the worker process. When the worker is lost, the next request starts and loads another. */
#include "runners/replica.h"

#include "runners/moment.h"
#include "system/clock.h"
#include <stdio.h>

/* About one start in a hundred finds an address taken. */
enum { MOST_STARTS = 6 };
/* For requests that run none of the program's code; loading may include compiling PTX. */
static const double housekeeping_timeout_s = 120;

static bool give_up(struct replica *replica, const struct reply *reply) {
    if (reply->outcome == OUTCOME_NO_MEMORY)
        return replica_lacks_memory(replica);
    if (reply->outcome == OUTCOME_CLASH)
        return obstruct(replica->obstacle, OBSTACLE_MACHINE, "the worker cannot map memory at the program's addresses");
    return obstruct(replica->obstacle, OBSTACLE_MACHINE, "the worker failed: %s", reply->message.text);
}

static bool set_launch(struct replica *replica, const struct gputune_launch *launch) {
    struct manifest *manifest = capture_manifest(&replica->capture);
    const struct variant_code *code = launch == replica->call->written ? NULL : replica->code;
    const char *name = code ? code->file.kernel.name : replica->call->kernel_name(launch->kernel);
    if (code)
        manifest->module = code->module;
    else
        manifest->module = (struct variant_module){.link_count = 0};
    manifest->launch = *launch;
    return (name && (size_t)snprintf(manifest->kernel_name, sizeof manifest->kernel_name, "%s", name) <
                        sizeof manifest->kernel_name) ||
           obstruct(replica->obstacle, OBSTACLE_MACHINE, "the CUDA runtime does not give the kernel's name");
}

static double timeout_of(const struct replica *replica, enum request_kind kind) {
    if (kind == REQUEST_RUN || kind == REQUEST_TIME)
        return replica->timeout_s + replica->grace_s;
    if (kind == REQUEST_POISON)
        return 2 * replica->timeout_s;
    return kind == REQUEST_COUNT ? 30 + 5 * replica->timeout_s : housekeeping_timeout_s;
}

static struct reply send_request(struct replica *replica, struct request request) {
    double began_s = clock_now_s();
    int file = request.kind == REQUEST_LOAD ? replica->capture.file.descriptor : -1;
    struct reply reply = connection_ask(replica->connection, request, file, timeout_of(replica, request.kind));
    replica->last_request_s = clock_now_s() - began_s;
    replica->is_loaded = reply.outcome < OUTCOME_FAULT;
    return reply;
}

static struct reply load_and_poison(struct replica *replica) {
    struct reply reply = send_request(replica, (struct request){REQUEST_LOAD, 0});
    for (size_t index = 0; reply.outcome == OUTCOME_DONE && index < replica->capture.buffers.count; index++)
        if (replica->capture.buffers.items[index].is_poisoned)
            reply = send_request(replica, (struct request){REQUEST_POISON, index});
    replica->is_loaded = reply.outcome == OUTCOME_DONE; /* without its poison, a copy would pass missing writes */
    return reply;
}

static bool load(struct replica *replica) {
    struct reply reply;
    int starts = 0;
    if (!set_launch(replica, replica->call->written))
        return false;
    do {
        if (!connection_open(replica->connection, replica->obstacle))
            return false;
        reply = load_and_poison(replica);
    } while ((reply.outcome == OUTCOME_CLASH || reply.outcome == OUTCOME_LOST) && ++starts < MOST_STARTS);
    return replica->is_loaded || give_up(replica, &reply);
}

static bool ask_once(struct replica *replica, struct request request, const struct gputune_launch *launch,
                     struct reply *reply) {
    if ((!replica->is_loaded && !load(replica)) || (launch && !set_launch(replica, launch)))
        return false;
    *reply = send_request(replica, request);
    return true;
}

static bool ask(struct replica *replica, struct request request, const struct gputune_launch *launch,
                struct reply *reply) {
    if (!ask_once(replica, request, launch, reply))
        return false;
    /* A worker that someone killed is not the variant's fault, unless it happens twice. */
    if (launch && reply->outcome == OUTCOME_LOST && !ask_once(replica, request, launch, reply))
        return false;
    bool is_of_launch = launch && (reply->outcome == OUTCOME_FAULT || reply->outcome == OUTCOME_TIMEOUT ||
                                   reply->outcome == OUTCOME_LOST);
    return reply->outcome < OUTCOME_FAULT || is_of_launch || give_up(replica, reply);
}

/* The worker comes first, so that it starts up while the memory is copied. */
static bool take(struct replica *replica, const struct device *device, double deadline_s) {
    if (!connection_open(replica->connection, replica->obstacle))
        return false;
    if (replica->saved)
        return saved_restore(replica->saved, &replica->capture, device, replica->obstacle) &&
               capture_fits_gpu(&replica->capture, false, replica->obstacle);
    return stream_wait(replica->call->stream, deadline_s, replica->obstacle) &&
           capture_take(&replica->capture, replica->call, device, replica->obstacle);
}

/* A worker that waits for the next shape holds a context, of some hundreds of megabytes. */
static bool is_memory_scarce(void) {
    size_t free_bytes = 0, all_bytes = 0;
    return driver.cuMemGetInfo(&free_bytes, &all_bytes) || free_bytes < all_bytes / 4;
}

/* One that was never loaded would wait for ever. */
static void release(struct replica *replica) {
    if (replica->is_loaded)
        send_request(replica, (struct request){REQUEST_UNLOAD, 0});
    if (!replica->is_loaded || is_memory_scarce())
        connection_close(replica->connection);
}

const struct replica_operations replica_in_worker = {take, ask, release};
