/* A capture as loaded into a worker. When the worker is lost, the next request starts and loads another. */
#pragma once
#include "capture/capture.h"
#include "core/record.h"
#include "runners/connection.h"

struct replica {
    struct connection *connection;
    const struct gputune_call *call;
    struct obstacle *obstacle;
    struct capture capture;
    bool is_loaded;
    double timeout_s; /* for one launch */
    double last_request_s;
};

struct verdict {
    enum status status;
    struct phrase detail;
};

/* `launch` is null for a request that launches nothing. False with an obstacle; a launch's own failure is a reply. */
bool replica_ask(struct replica *replica, struct request request, const struct gputune_launch *launch,
                 struct reply *reply);
/* What a reply says of the variant that was launched. */
struct verdict verdict_of_reply(const struct reply *reply);

/* As the last run left them. */
const struct summary *replica_summaries(const struct replica *replica);
/* A buffer as the last run left it, valid until the next fetch; null with an obstacle. */
const void *replica_fetch(struct replica *replica, size_t buffer);

void replica_destroy(struct replica *replica);
