/* What comes of a job: code in the cache, a verdict on the lean source, or a failure traced to its variant. */
#include "compile/orders.h"

#include <errno.h>
#include <string.h>

static bool check_saved(const struct compiler *compiler, bool is_saved) {
    return is_saved || obstruct(compiler->obstacle, OBSTACLE_COMPILER, "cannot write to %.300s: %s",
                                compiler->workshop->folder.text, strerror(errno));
}

static void finish(struct compiler *compiler, struct order *order, enum state state) {
    order->state = state;
    compiler->finished_count++;
}

static void pass_lean_order(struct compiler *compiler, struct order *order) {
    if (compiler->trust == TRUST_LEAN)
        finish(compiler, order, STATE_DONE);
    else
        order->state = compiler->trust == TRUST_WHOLE ? STATE_WAITING : STATE_AWAITS_TRUST;
}

static bool settle_trust(struct compiler *compiler) {
    const struct probe *whole = &compiler->whole_probe, *lean = &compiler->lean_probe;
    bool lean_fails = lean->state == PROBE_DONE && digest_equal(lean->instructions, (struct digest){0});
    if (compiler->trust != TRUST_UNKNOWN || !(lean_fails || (lean->state == PROBE_DONE && whole->state == PROBE_DONE)))
        return true;
    compiler->trust = !lean_fails && digest_equal(lean->instructions, whole->instructions) ? TRUST_LEAN : TRUST_WHOLE;
    LIST_EACH (order, compiler->orders)
        if (order->state == STATE_AWAITS_TRUST)
            pass_lean_order(compiler, order);
    /* A failure may be the machine's, and is not remembered until the whole source has compiled. */
    return whole->state != PROBE_DONE ||
           check_saved(compiler, workshop_save_trust(compiler->workshop, compiler->trust));
}

static bool obstruct_by_messages(const struct compiler *compiler, const struct job_result *result) {
    struct phrase error =
        phrase_format("%.*s", (int)strcspn(result->messages.bytes ?: "", "\n"), result->messages.bytes ?: "");
    messages_find_error(result->messages.bytes ?: "", "", &error);
    return obstruct(compiler->obstacle, OBSTACLE_COMPILER, "nvcc cannot compile variants here: %.300s",
                    result->reply.outcome == JOB_TIMED_OUT ? "it takes longer than GPUTUNE_COMPILE_TIMEOUT"
                    : *error.text                          ? error.text
                                                           : "it failed without a message");
}

static bool take_probe(struct compiler *compiler, const struct slot *slot, const struct job_result *result) {
    const struct workshop *workshop = compiler->workshop;
    struct cubin cubin;
    struct cubin_kernel kernel;
    struct phrase suffix = slot->batch.is_lean ? workshop_suffix(workshop, POINT_ORIGINAL) : (struct phrase){""};
    if (!slot->batch.is_lean && result->reply.outcome != JOB_DONE)
        return obstruct_by_messages(compiler, result);
    slot->probe->state = PROBE_DONE;
    LIST_EACH (order, compiler->orders)
        if (order->state == STATE_AWAITS_PROBE && !slot->batch.is_lean)
            order->state = STATE_WAITING;
    if (cubin_open(&cubin, result->cubin.bytes, result->cubin.size) &&
        workshop_find_kernel(workshop, &cubin, suffix.text, &kernel))
        slot->probe->instructions = kernel.instructions;
    if (!slot->batch.is_lean && compiler->trust == TRUST_WHOLE && workshop_trust(workshop) == TRUST_UNKNOWN)
        return check_saved(compiler, workshop_save_trust(workshop, TRUST_WHOLE));
    return settle_trust(compiler);
}

static bool reject(struct compiler *compiler, struct order *order, const char *error) {
    finish(compiler, order, STATE_DONE);
    return check_saved(compiler, workshop_save_error(compiler->workshop, order->point, error));
}

static bool take_success(struct compiler *compiler, const struct batch *batch, const struct job_result *result) {
    const struct workshop *workshop = compiler->workshop;
    struct batch built = {0};
    struct cubin cubin;
    struct cubin_kernel kernel;
    if (!cubin_open(&cubin, result->cubin.bytes, result->cubin.size))
        return obstruct(compiler->obstacle, OBSTACLE_COMPILER, "nvcc left no cubin");
    for (const size_t *point = batch->points; point < batch->points + batch->count; point++) {
        struct order *order = order_of(compiler, *point);
        if (workshop_find_kernel(workshop, &cubin, workshop_suffix(workshop, *point).text, &kernel))
            built.points[built.count++] = *point;
        else if (batch->is_lean)
            *order = (struct order){.point = *point, .largest_batch = LARGEST_BATCH, .needs_whole = true};
        else if (!reject(compiler, order, "with these values there is no such kernel"))
            return false;
    }
    for (size_t index = 0; index < built.count; index++) {
        if (batch->is_lean)
            pass_lean_order(compiler, order_of(compiler, built.points[index]));
        else
            finish(compiler, order_of(compiler, built.points[index]), STATE_DONE);
    }
    return check_saved(compiler,
                       workshop_save_code(workshop, built.points, built.count, result->cubin, batch->is_lean));
}

/* No variant is blamed until the unit has compiled without any, in this run. Returns whether the batch must wait. */
static bool await_probe(struct compiler *compiler, const struct batch *batch) {
    if (compiler->whole_probe.state == PROBE_DONE)
        return false;
    if (compiler->whole_probe.state == PROBE_UNWANTED)
        compiler->whole_probe.state = PROBE_WANTED;
    for (size_t index = 0; index < batch->count; index++)
        order_of(compiler, batch->points[index])->state = STATE_AWAITS_PROBE;
    return true;
}

/* For a compiler that did not get to its end. */
static void take_stop(struct compiler *compiler, const struct batch *batch, bool has_timed_out) {
    struct order *first = order_of(compiler, batch->points[0]);
    for (size_t index = 0; index < batch->count; index++)
        order_of(compiler, batch->points[index])->largest_batch = 1;
    if (batch->count > 1 || (!has_timed_out && await_probe(compiler, batch)))
        return;
    if (has_timed_out || first->was_killed)
        finish(compiler, first, has_timed_out ? STATE_TIMED_OUT : STATE_KILLED);
    first->was_killed = true;
}

/* For errors that name no variant. */
static bool narrow_down(struct compiler *compiler, const struct batch *batch, const char *messages) {
    struct order *first = order_of(compiler, batch->points[0]);
    struct phrase error = {"nvcc failed without an error message"};
    for (size_t index = 0; batch->count > 1 && index < batch->count; index++)
        order_of(compiler, batch->points[index])->largest_batch = batch->count / 2;
    first->needs_whole |= batch->count == 1;
    messages_find_error(messages, "", &error);
    return batch->count > 1 || batch->is_lean || reject(compiler, first, error.text);
}

static bool take_errors(struct compiler *compiler, const struct batch *batch, const char *messages) {
    bool has_culprit = false;
    for (const size_t *point = batch->points; point < batch->points + batch->count; point++) {
        struct order *order = order_of(compiler, *point);
        struct phrase error;
        if (!messages_find_error(messages, workshop_suffix(compiler->workshop, *point).text, &error))
            continue;
        has_culprit = true;
        if (batch->is_lean && !(compiler->trust == TRUST_LEAN && error_is_of_variant(error.text)))
            order->needs_whole = true;
        else if (!reject(compiler, order, error.text))
            return false;
    }
    return has_culprit || narrow_down(compiler, batch, messages);
}

bool outcome_take(struct compiler *compiler, const struct slot *slot, const struct job_result *result) {
    const struct batch *batch = &slot->batch;
    const char *messages = result->messages.bytes ?: "";
    if (slot->probe)
        return take_probe(compiler, slot, result);
    if (result->reply.outcome == JOB_DONE)
        return take_success(compiler, batch, result);
    if (messages_tell_of_full_disk(messages))
        return obstruct_by_messages(compiler, result);
    for (size_t index = 0; index < batch->count; index++)
        order_of(compiler, batch->points[index])->state = STATE_WAITING;
    if (result->reply.outcome == JOB_TIMED_OUT || messages_tell_of_killing(messages)) {
        take_stop(compiler, batch, result->reply.outcome == JOB_TIMED_OUT);
        return true;
    }
    return (!batch->is_lean && await_probe(compiler, batch)) || take_errors(compiler, batch, messages);
}
