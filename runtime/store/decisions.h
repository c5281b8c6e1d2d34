/* The decisions that can stand without the store. */
#pragma once
#include "store/store.h"

struct final_decision {
    const char *site, *device, *shape;
    const char *winner; /* as text_of_point gives it */
    struct digest context, family, space;
    uint64_t signature;
    bool was_predicted;
};

/* Visits the complete ones whose winner has passed, in an order that depends on no date. Returns how many others
 * there are that a run could complete. A failure leaves trouble. */
size_t store_each_decision(struct store *store, void (*visit)(void *context, const struct final_decision *decision),
                           void *context);
