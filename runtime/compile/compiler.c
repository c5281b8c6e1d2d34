#include "compile/compiler.h"

#include "compile/builder.h"
#include "core/index.h"
#include "core/list.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum state { STATE_WAITING, STATE_COMPILING, STATE_AWAITS_TRUST, STATE_DONE, STATE_GIVEN_UP };

struct order {
    size_t point;
    enum state state;
    size_t largest_batch;
    bool needs_whole;
};

/* Two jobs without a variant of their own show whether this machine can compile the unit at all, and whether the lean
 * source gives the original the same instructions as the whole one. */
enum probe_state { PROBE_UNWANTED, PROBE_WANTED, PROBE_RUNNING, PROBE_DONE };

struct probe {
    enum probe_state state;
    struct digest instructions; /* zero if there were none */
};

struct slot {
    struct batch batch;
    struct probe *probe;
    bool is_busy;
};

struct compiler {
    const struct workshop *workshop;
    const char *builder_program;
    const struct settings *settings;
    struct obstacle *obstacle;
    struct builder builder;

    LIST(struct order) orders;
    struct index by_key;
    size_t first_unfinished, finished_count;
    enum trust trust;
    struct probe whole_probe, lean_probe;
    struct slot slots[MOST_JOBS];
};

struct compiler *compiler_create(const struct workshop *workshop, const char *builder_program,
                                 const struct settings *settings, struct obstacle *obstacle) {
    struct compiler *compiler = calloc(1, sizeof *compiler);
    if (!compiler)
        return NULL;
    compiler->workshop = workshop;
    compiler->builder_program = builder_program;
    compiler->settings = settings;
    compiler->obstacle = obstacle;
    compiler->trust = workshop_trust(workshop);
    if (compiler->trust == TRUST_UNKNOWN)
        compiler->whole_probe.state = compiler->lean_probe.state = PROBE_WANTED;
    return compiler;
}

void compiler_destroy(struct compiler *compiler) {
    if (!compiler)
        return;
    builder_close(&compiler->builder);
    free(compiler->orders.items);
    index_clear(&compiler->by_key);
    free(compiler);
}

static struct order *order_of(const struct compiler *compiler, size_t point) {
    size_t position;
    return index_find(&compiler->by_key, workshop_key(compiler->workshop, point).high, &position)
               ? &compiler->orders.items[position]
               : NULL;
}

bool compiler_is_at(const struct compiler *compiler, size_t point) {
    const struct order *order = order_of(compiler, point);
    return order && order->state < STATE_DONE;
}

bool compiler_gave_up_on(const struct compiler *compiler, size_t point) {
    const struct order *order = compiler ? order_of(compiler, point) : NULL;
    return order && order->state == STATE_GIVEN_UP;
}

size_t compiler_count(const struct compiler *compiler) {
    return compiler->finished_count;
}

bool compiler_order(struct compiler *compiler, size_t point) {
    if (!compiler->builder.is_open && !builder_open(&compiler->builder, compiler->builder_program, compiler->workshop,
                                                    compiler->settings, compiler->obstacle))
        return false;
    const struct order *known = order_of(compiler, point);
    if (known)
        return known->state < STATE_DONE ||
               obstruct(compiler->obstacle, OBSTACLE_COMPILER, "compiled code has vanished from %.300s",
                        compiler->workshop->folder.text);
    struct order *order = LIST_ADD(compiler->orders);
    if (!order ||
        !index_set(&compiler->by_key, workshop_key(compiler->workshop, point).high, compiler->orders.count - 1))
        return obstruct_no_memory(compiler->obstacle);
    *order = (struct order){point, STATE_WAITING, LARGEST_BATCH, false};
    return true;
}

/* Each batch takes a share of what is waiting. That makes batches large while there is much, which spreads nvcc's fixed
 * cost, and small towards the end, so that no core is left with a long one. It is taken from all over what is
 * waiting, because neighbours are alike in how long they take. */
static struct batch gather_batch(struct compiler *compiler) {
    struct order *orders = compiler->orders.items;
    struct batch batch = {0};
    size_t waiting = 0;
    while (compiler->first_unfinished < compiler->orders.count &&
           orders[compiler->first_unfinished].state >= STATE_DONE)
        compiler->first_unfinished++;
    for (size_t index = compiler->first_unfinished; index < compiler->orders.count; index++)
        waiting += orders[index].state == STATE_WAITING;
    size_t room = (waiting + compiler->settings->jobs - 1) / compiler->settings->jobs;
    room = room < LARGEST_BATCH ? room : LARGEST_BATCH;
    size_t stride = room ? waiting / room : 1, passed = 0;
    for (size_t index = compiler->first_unfinished; index < compiler->orders.count && batch.count < room; index++) {
        struct order *order = &orders[index];
        bool is_lean = compiler->trust != TRUST_WHOLE && !order->needs_whole;
        if (order->state != STATE_WAITING || order->largest_batch <= batch.count ||
            (batch.count && is_lean != batch.is_lean) || passed++ % stride)
            continue;
        room = order->largest_batch < room ? order->largest_batch : room;
        order->state = STATE_COMPILING;
        batch.is_lean = is_lean;
        batch.points[batch.count++] = order->point;
    }
    return batch;
}

static bool fill_slot(struct compiler *compiler, unsigned number) {
    struct slot *slot = &compiler->slots[number];
    if (compiler->whole_probe.state == PROBE_WANTED)
        *slot = (struct slot){.probe = &compiler->whole_probe};
    else if (compiler->lean_probe.state == PROBE_WANTED)
        *slot = (struct slot){{{POINT_ORIGINAL}, 1, true}, &compiler->lean_probe, false};
    else
        *slot = (struct slot){.batch = gather_batch(compiler)};
    if (slot->probe)
        slot->probe->state = PROBE_RUNNING;
    slot->is_busy = slot->probe || slot->batch.count;
    struct job_request request = {number, slot->batch.is_lean, compiler->settings->compile_timeout_s};
    return !slot->is_busy ||
           builder_submit(&compiler->builder, request, &slot->batch, compiler->workshop, compiler->obstacle);
}

static bool fill_slots(struct compiler *compiler) {
    for (unsigned number = 0; number < compiler->settings->jobs; number++) {
        if (compiler->slots[number].is_busy)
            continue;
        if (!fill_slot(compiler, number))
            return false;
        if (!compiler->slots[number].is_busy)
            break;
    }
    return true;
}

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
            *order = (struct order){*point, STATE_WAITING, LARGEST_BATCH, true};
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

/* For a failure that names no variant. */
static bool narrow_down(struct compiler *compiler, const struct batch *batch, const struct job_result *result) {
    struct order *first = order_of(compiler, batch->points[0]);
    struct phrase error = {"nvcc failed without an error message"};
    if (batch->count > 1) {
        for (size_t index = 0; index < batch->count; index++)
            order_of(compiler, batch->points[index])->largest_batch =
                result->reply.outcome == JOB_TIMED_OUT ? 1 : batch->count / 2;
    } else if (result->reply.outcome == JOB_TIMED_OUT) {
        finish(compiler, first, STATE_GIVEN_UP);
    } else if (batch->is_lean) {
        first->needs_whole = true;
    } else if (compiler->whole_probe.state == PROBE_DONE) {
        messages_find_error(result->messages.bytes, "", &error);
        return reject(compiler, first, error.text);
    } else if (compiler->whole_probe.state == PROBE_UNWANTED) {
        compiler->whole_probe.state = PROBE_WANTED;
    }
    return true;
}

static bool take_failure(struct compiler *compiler, const struct batch *batch, const struct job_result *result) {
    bool has_culprit = false, has_timed_out = result->reply.outcome == JOB_TIMED_OUT;
    if (!has_timed_out && messages_blame_machine(result->messages.bytes ?: ""))
        return obstruct_by_messages(compiler, result);
    for (const size_t *point = batch->points; point < batch->points + batch->count; point++) {
        struct order *order = order_of(compiler, *point);
        struct phrase error;
        order->state = STATE_WAITING;
        if (has_timed_out ||
            !messages_find_error(result->messages.bytes, workshop_suffix(compiler->workshop, *point).text, &error))
            continue;
        has_culprit = true;
        if (batch->is_lean && !(compiler->trust == TRUST_LEAN && error_is_of_variant(error.text)))
            order->needs_whole = true;
        else if (!reject(compiler, order, error.text))
            return false;
    }
    return has_culprit || narrow_down(compiler, batch, result);
}

static bool take_result(struct compiler *compiler, struct job_result *result) {
    struct slot *slot = &compiler->slots[result->reply.slot % MOST_JOBS];
    bool goes_on = slot->probe                         ? take_probe(compiler, slot, result)
                   : result->reply.outcome == JOB_DONE ? take_success(compiler, &slot->batch, result)
                                                       : take_failure(compiler, &slot->batch, result);
    slot->is_busy = false;
    free(result->cubin.bytes);
    free(result->messages.bytes);
    return goes_on;
}

bool compiler_work(struct compiler *compiler, double timeout_s) {
    struct job_result result;
    if (!fill_slots(compiler))
        return false;
    while (builder_collect(&compiler->builder, timeout_s, &result, compiler->obstacle)) {
        if (!take_result(compiler, &result))
            return false;
        timeout_s = 0;
    }
    return !compiler->obstacle->kind && fill_slots(compiler);
}
