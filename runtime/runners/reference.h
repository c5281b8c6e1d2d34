/* The result of a site's CPU reference for a captured input: from the store, or by calling it on a host copy. */
#pragma once
#include "capture/capture.h"
#include "store/store.h"

struct reference {
    const struct gputune_call *call;
    const struct capture *capture;
    char *memory;  /* a private view of the capture's file, which the call changes */
    size_t *ranks; /* for each block, its place among those that the call names, from 1 */
    size_t rank_count;
    struct digest inputs;
    bool is_saved; /* so opening it makes the result ready, and there is nothing to call */
};

/* Changes with the reference's code, and is zero without a reference. */
struct digest reference_code_key(const struct gputune_call *call);

/* Works out the inputs without calling. Close the reference even after a failure. */
bool reference_open(struct reference *reference, const struct gputune_call *call, const struct capture *capture,
                    struct obstacle *obstacle);
void reference_close(struct reference *reference);

/* Either of these makes the result ready. */
bool reference_recall(struct reference *reference, struct store *store);
bool reference_call(struct reference *reference, struct store *store, struct obstacle *obstacle);

/* Null for a buffer that the reference cannot reach. */
const void *reference_result(const struct reference *reference, const struct buffer *buffer);
bool reference_changes(const struct reference *reference, const struct buffer *buffer);
