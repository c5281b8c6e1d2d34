#include "compile/compiler.h"

#include "compile/orders.h"
#include <stdlib.h>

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

struct order *order_of(const struct compiler *compiler, size_t point) {
    size_t position;
    return index_find(&compiler->by_key, workshop_key(compiler->workshop, point).high, &position)
               ? &compiler->orders.items[position]
               : NULL;
}

bool compiler_is_at(const struct compiler *compiler, size_t point) {
    const struct order *order = order_of(compiler, point);
    return order && order->state < STATE_DONE;
}

bool compiler_has_finished(const struct compiler *compiler, size_t point) {
    const struct order *order = compiler ? order_of(compiler, point) : NULL;
    return order && order->state >= STATE_DONE;
}

bool compiler_gave_up_on(const struct compiler *compiler, size_t point, struct phrase *cause) {
    const struct order *order = compiler ? order_of(compiler, point) : NULL;
    if (!order || order->state <= STATE_DONE)
        return false;
    *cause = order->state == STATE_KILLED ? phrase_format("its compiler was killed twice, perhaps for lack of memory")
                                          : phrase_format("compiling took more than %g s (GPUTUNE_COMPILE_TIMEOUT)",
                                                          compiler->settings->compile_timeout_s);
    return true;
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
    *order = (struct order){.point = point, .largest_batch = LARGEST_BATCH};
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
    size_t stride = room && waiting > room ? waiting / room : 1, passed = 0;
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

bool compiler_work(struct compiler *compiler, double timeout_s) {
    struct job_result result;
    if (!fill_slots(compiler))
        return false;
    while (builder_collect(&compiler->builder, timeout_s, &result, compiler->obstacle)) {
        struct slot *slot = &compiler->slots[result.reply.slot % MOST_JOBS];
        bool goes_on = outcome_take(compiler, slot, &result);
        slot->is_busy = false;
        free(result.cubin.bytes);
        free(result.messages.bytes);
        if (!goes_on)
            return false;
        timeout_s = 0;
    }
    return !compiler->obstacle->kind && fill_slots(compiler);
}
