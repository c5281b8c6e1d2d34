/* A capture, and the place where trials run on it: the worker for a launch, the program itself for a region. */
#pragma once
#include "capture/capture.h"
#include "core/record.h"
#include "runners/connection.h"
#include "runners/variant_code.h"

struct replica;

struct replica_operations {
    /* Waits for the site's input, until the deadline at most, and captures it. */
    bool (*take)(struct replica *replica, const struct device *device, double deadline_s);
    bool (*ask)(struct replica *replica, struct request request, const struct gputune_launch *launch,
                struct reply *reply);
    void (*release)(struct replica *replica);
};

extern const struct replica_operations replica_in_worker, replica_in_place;

struct replica {
    const struct replica_operations *operations;
    const struct gputune_call *call;
    const struct saved *saved; /* see struct meeting */
    struct obstacle *obstacle;
    struct capture capture;
    bool is_loaded;

    struct connection *connection;
    const struct variant_code *code; /* of any launch but the written one, if it was compiled on demand */
    double timeout_s;                /* for one launch */
    double grace_s;                  /* on top of that, while setting up counters may hold the driver */
    double last_request_s;

    struct in_place *in_place;
    struct gputune_choice variant; /* what a region runs for any launch but the written one */
    bool has_run;                  /* the region's first run could not be undone */
};

struct verdict {
    enum status status;
    struct phrase detail;
};

/* `launch` is null for a request that launches nothing. False with an obstacle; a launch's own failure is a reply. */
bool replica_ask(struct replica *replica, struct request request, const struct gputune_launch *launch,
                 struct reply *reply);
/* Sets that obstacle, and returns false. */
bool replica_lacks_memory(const struct replica *replica);
/* What a reply says of the variant that was launched. */
struct verdict verdict_of_reply(const struct reply *reply);

/* As the last run left them. */
const struct summary *replica_summaries(const struct replica *replica);
/* A buffer as the last run left it, valid until the next fetch; null with an obstacle. */
const void *replica_fetch(struct replica *replica, size_t buffer);

void replica_destroy(struct replica *replica);
