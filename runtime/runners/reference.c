#include "runners/reference.h"

#include "capture/object.h"
#include "system/guard.h"
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct invocation {
    struct reference *reference;
    bool calls, has_returned;
};

struct digest reference_code_key(const struct gputune_call *call) {
    struct digest key = {0};
    if (call->site->has_external_reference) {
        struct object object = object_holding(call->site);
        key = object_host_code(&object);
    }
    if (call->site->reference_key)
        digest_add_text(&key, call->site->reference_key);
    return key;
}

static size_t rank_of(struct reference *reference, const struct block *block) {
    size_t *rank = &reference->ranks[block - reference->capture->blocks.items];
    if (!*rank)
        *rank = ++reference->rank_count;
    return *rank;
}

static const struct block *named_block_at(const struct reference *reference, uint64_t address, uint64_t *offset) {
    const struct block *block = capture_global_at(reference->capture, (const void *)(uintptr_t)address, offset);
    if (!block && (block = capture_block_at(reference->capture, address)))
        *offset = address - block->extent.begin;
    return block && block->is_named_by_reference ? block : NULL;
}

/* Addresses differ from run to run, so the inputs have the block's rank and the offset instead. */
static void *host_pointer(void *context, const void *pointer) {
    struct invocation *invocation = context;
    struct reference *reference = invocation->reference;
    uint64_t offset = 0;
    const struct block *block = named_block_at(reference, (uintptr_t)pointer, &offset);
    if (!invocation->calls)
        digest_add(&reference->inputs, (uint64_t[]){block ? rank_of(reference, block) : 0, block ? offset : !pointer},
                   2 * sizeof offset);
    return block ? reference->memory + block->contents + offset : (void *)pointer;
}

static void host_value(void *context, void *bytes, size_t size, int may_change) {
    struct invocation *invocation = context;
    char *rest = bytes;
    for (; may_change && size >= sizeof(void *); rest += sizeof(void *), size -= sizeof(void *)) {
        void *word, *translated;
        memcpy(&word, rest, sizeof word);
        translated = host_pointer(context, word);
        memcpy(rest, &translated, sizeof word);
        if (translated == word && !invocation->calls)
            digest_add_number(&invocation->reference->inputs, (uintptr_t)word);
    }
    if (!invocation->calls)
        digest_add(&invocation->reference->inputs, rest, size);
}

static void invoke_unguarded(void *context) {
    struct invocation *invocation = context;
    const struct gputune_call *call = invocation->reference->call;
    struct gputune_services services = {.context = invocation,
                                        .calls_reference = invocation->calls,
                                        .host_pointer = host_pointer,
                                        .host_value = host_value};
    invocation->has_returned = call->run_reference(call->context, &services);
}

static bool invoke(struct reference *reference, bool calls, struct obstacle *obstacle) {
    struct invocation invocation = {reference, calls, false};
    struct phrase cause = {"throws an exception"};
    guard_run(reference->call, invoke_unguarded, &invocation, &cause);
    return invocation.has_returned || obstruct(obstacle, OBSTACLE_MACHINE, "the reference %s", cause.text);
}

static struct digest place_of(struct reference *reference, const struct buffer *buffer) {
    const struct block *block = &reference->capture->blocks.items[buffer->block];
    struct digest place = {rank_of(reference, block), buffer->piece.contents - block->contents};
    digest_add_number(&place, buffer->piece.size);
    return place;
}

/* What an output held before is no input: it is often left over from something else, or never set. The digests are
 * summed because the buffers' order is that of their addresses. */
static void add_contents_to_inputs(struct reference *reference) {
    struct digest sum = {0};
    LIST_EACH (buffer, reference->capture->buffers) {
        if (!reference_result(reference, buffer))
            continue;
        struct digest part = place_of(reference, buffer);
        if (!buffer->is_overwritten)
            digest_add(&part, reference->capture->file.bytes + buffer->piece.contents, buffer->piece.size);
        sum = (struct digest){sum.low + part.low, sum.high + part.high};
    }
    digest_add(&reference->inputs, &sum, sizeof sum);
}

bool reference_open(struct reference *reference, const struct gputune_call *call, const struct capture *capture,
                    struct obstacle *obstacle) {
    void *memory = mmap(NULL, capture->file.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                        capture->file.descriptor, 0);
    *reference = (struct reference){.call = call,
                                    .capture = capture,
                                    .memory = memory == MAP_FAILED ? NULL : memory,
                                    .ranks = calloc(capture->blocks.count + 1, sizeof(size_t)),
                                    .is_saved = !call->run_reference};
    if (!reference->memory || !reference->ranks)
        return obstruct_no_memory(obstacle);
    LIST_EACH (block, capture->blocks)
        if (block->expected)
            memcpy(reference->memory + block->contents, block->expected, block->extent.size);
    if (reference->is_saved)
        return true;
    reference->inputs = reference_code_key(call);
    if (!invoke(reference, false, obstacle))
        return false;
    add_contents_to_inputs(reference);
    return true;
}

void reference_close(struct reference *reference) {
    if (reference->memory)
        munmap(reference->memory, reference->capture->file.size);
    free(reference->ranks);
    *reference = (struct reference){0};
}

const void *reference_result(const struct reference *reference, const struct buffer *buffer) {
    bool is_reached = buffer->role != ROLE_CANARY && !buffer->part &&
                      reference->capture->blocks.items[buffer->block].is_named_by_reference;
    return is_reached ? reference->memory + buffer->piece.contents : NULL;
}

bool reference_changes(const struct reference *reference, const struct buffer *buffer) {
    const void *result = reference_result(reference, buffer);
    return result && memcmp(result, reference->capture->file.bytes + buffer->piece.contents, buffer->piece.size) != 0;
}

static struct digest key_of(struct reference *reference, const struct buffer *buffer) {
    struct digest key = place_of(reference, buffer);
    digest_add(&key, &reference->inputs, sizeof reference->inputs);
    return key;
}

bool reference_recall(struct reference *reference, struct store *store) {
    LIST_EACH (buffer, reference->capture->buffers)
        if (reference_result(reference, buffer) &&
            !store_find_reference(store, key_of(reference, buffer), reference->memory + buffer->piece.contents,
                                  buffer->piece.size))
            return false;
    return true;
}

/* Pointers stored in GPU memory point at the host copies for the length of the call. */
static void redirect_stored_pointers(struct reference *reference, const struct block *holder, bool to_host) {
    const char *originals = reference->capture->file.bytes + holder->contents;
    for (size_t at = 0; at + sizeof(uint64_t) <= holder->extent.size; at += sizeof(uint64_t)) {
        uint64_t address, offset;
        memcpy(&address, originals + at, sizeof address);
        const struct block *target = address >> 32 ? named_block_at(reference, address, &offset) : NULL;
        if (target && to_host)
            address = (uintptr_t)(reference->memory + target->contents + offset);
        if (target)
            memcpy(reference->memory + holder->contents + at, &address, sizeof address);
    }
}

static void redirect_all(struct reference *reference, bool to_host) {
    LIST_EACH (block, reference->capture->blocks)
        if (block->is_named_by_reference && block->holds_pointers)
            redirect_stored_pointers(reference, block, to_host);
}

bool reference_call(struct reference *reference, struct store *store, struct obstacle *obstacle) {
    /* Drops what a recall may have put there. */
    madvise(reference->memory, reference->capture->file.size, MADV_DONTNEED);
    redirect_all(reference, true);
    if (!invoke(reference, true, obstacle))
        return false;
    redirect_all(reference, false);
    LIST_EACH (buffer, reference->capture->buffers) {
        const void *result = reference_result(reference, buffer);
        if (result)
            store_save_reference(store, key_of(reference, buffer), result,
                                 buffer->is_overwritten || reference_changes(reference, buffer) ? buffer->piece.size
                                                                                                : 0);
    }
    return true;
}
