/* Whether a launch leaves the right result. The GPU reduces each buffer to a digest, and only a digest that is neither
 * the original's nor in the store costs a copy to the host and a comparison there. */
#pragma once
#include "core/compare.h"
#include "runners/replica.h"
#include "store/store.h"

/* What is expected of one buffer. */
struct standard {
    bool is_written;             /* otherwise it must stay as it is */
    struct digest accepted;      /* the original's result; zero while that is itself on trial */
    struct digest identity;      /* of the expected bytes */
    struct expectation expected; /* the original's bytes are fetched only once a comparison needs them */
    void *fetched;
};

struct judge {
    struct replica *replica;
    struct store *store;
    struct record *record;
    struct tolerance tolerance;
    struct standard *standards; /* one for each buffer */
};

struct digest summary_digest(const struct summary *summary);

/* Runs the original, whose failure is an obstacle. */
bool judge_run_original(struct judge *judge);
/* Runs the launch and judges it. False with an obstacle. */
bool judge_launch(struct judge *judge, const struct gputune_launch *launch, struct verdict *verdict);
/* Whether the last run gave the original's digests. */
bool judge_sees_same_digests(const struct judge *judge);
void judge_destroy(struct judge *judge);
