#include "runners/truth.h"

#include <math.h>
#include <stdlib.h>

/* Each probe costs three launches of the original. */
enum { MOST_PROBES = 64 };
static const double shortest_timeout_s = 1, timeout_factor = 20;

static struct capture *capture_of(const struct judge *judge) {
    return &judge->replica->capture;
}

static bool take_first_run_as_standard(struct judge *judge) {
    const struct capture *capture = capture_of(judge);
    if (!judge_run_original(judge))
        return false;
    judge->standards = calloc(capture->buffers.count + 1, sizeof *judge->standards);
    if (!judge->standards)
        return obstruct_no_memory(judge->replica->obstacle);
    for (size_t index = 0; index < capture->buffers.count; index++) {
        const struct buffer *buffer = &capture->buffers.items[index];
        const struct summary *summary = &replica_summaries(judge->replica)[index];
        const char *before = capture->file.bytes + buffer->piece.contents;
        judge->standards[index] =
            (struct standard){summary->changed_words != 0,
                              summary_digest(summary),
                              summary_digest(summary),
                              {buffer->type, summary->changed_words ? NULL : before, buffer->piece.size, before},
                              NULL};
    }
    return true;
}

static bool check_repeatability(struct judge *judge, bool *is_bitwise) {
    struct verdict verdict;
    if (!judge_run_original(judge))
        return false;
    judge->replica->timeout_s = fmax(shortest_timeout_s, timeout_factor * judge->replica->last_request_s);
    *is_bitwise = judge_sees_same_digests(judge);
    if (*is_bitwise)
        return true;
    if (!judge_launch(judge, judge->replica->call->written, &verdict))
        return false;
    return verdict.status == STATUS_OK ||
           obstruct(judge->replica->obstacle, verdict.status == STATUS_WRONG ? OBSTACLE_PROGRAM : OBSTACLE_MACHINE,
                    "two runs of the original differ (%.200s); name the results with out(...) or what may vary with "
                    "scratch(...), "
                    "or widen tolerance(...)",
                    verdict.detail.text);
}

static bool reproduces_result(struct judge *judge, bool is_bitwise, bool *reproduces) {
    struct verdict verdict;
    struct reply reply;
    const struct gputune_launch *original = judge->replica->call->written;
    if (is_bitwise ? !replica_ask(judge->replica, (struct request){REQUEST_RUN, 0}, original, &reply)
                   : !judge_launch(judge, original, &verdict))
        return false;
    *reproduces =
        is_bitwise ? reply.outcome == OUTCOME_DONE && judge_sees_same_digests(judge) : verdict.status == STATUS_OK;
    return true;
}

/* The poison stays if the original overwrites some and still gives its result, which shows that it read none. */
static bool probe(struct judge *judge, size_t index, bool is_bitwise) {
    struct replica *replica = judge->replica;
    struct buffer *buffer = &capture_of(judge)->buffers.items[index];
    struct standard *standard = &judge->standards[index];
    struct reply reply;
    bool was_written = standard->is_written, reproduces;
    if (!replica_ask(replica, (struct request){REQUEST_POISON, index}, replica->call->written, &reply))
        return false;
    if (reply.outcome != OUTCOME_DONE || !reply.poisoned_strides)
        return true;
    buffer->is_poisoned = standard->is_written = true;
    if (!reproduces_result(judge, is_bitwise, &reproduces))
        return false;
    buffer->is_poisoned = reproduces;
    buffer->is_overwritten = reproduces && reply.poisoned_strides * buffer->piece.poison_stride >= buffer->piece.size;
    standard->is_written = was_written || reproduces;
    return reproduces || !replica->is_loaded ||
           replica_ask(replica, (struct request){REQUEST_UNPOISON, index}, NULL, &reply);
}

static bool probe_with_stride(struct judge *judge, size_t index, bool is_bitwise, uint32_t stride) {
    struct capture *capture = capture_of(judge);
    struct piece *shared = (struct piece *)(capture->file.bytes + capture_manifest(capture)->pieces) + index;
    struct buffer *buffer = &capture->buffers.items[index];
    shared->poison_stride = buffer->piece.poison_stride = stride;
    buffer->is_poisoned = false;
    return probe(judge, index, is_bitwise);
}

/* Memory of unknown type may hold indices, so at first it is spoilt as integers are. Once it has proved to be an
 * output, each byte is, since its elements may be single bytes. */
static bool probe_and_refine(struct judge *judge, size_t index, bool is_bitwise) {
    const struct buffer *buffer = &capture_of(judge)->buffers.items[index];
    uint32_t stride = buffer->piece.poison_stride;
    if (!probe(judge, index, is_bitwise))
        return false;
    if (buffer->type != GPUTUNE_OPAQUE || !buffer->is_poisoned)
        return true;
    return probe_with_stride(judge, index, is_bitwise, 1) &&
           (buffer->is_poisoned || probe_with_stride(judge, index, is_bitwise, stride));
}

/* A buffer that the original seems to leave alone may be an output that already holds the answer. */
static bool poison_outputs(struct judge *judge, bool is_bitwise) {
    const struct capture *capture = capture_of(judge);
    size_t probes = 0;
    for (int wants_written = 1; wants_written >= 0; wants_written--) {
        for (size_t index = 0; index < capture->buffers.count && probes < MOST_PROBES; index++) {
            const struct buffer *buffer = &capture->buffers.items[index];
            bool is_written = judge->standards[index].is_written;
            if (is_written != wants_written || !(is_written || buffer->is_writable) ||
                buffer->piece.poison == POISON_NONE || capture->blocks.items[buffer->block].holds_pointers)
                continue;
            probes++;
            if (!probe_and_refine(judge, index, is_bitwise))
                return false;
        }
    }
    return true;
}

static bool check_informative(struct judge *judge) {
    if (!judge_run_original(judge))
        return false;
    for (size_t index = 0; index < capture_of(judge)->buffers.count; index++)
        if (capture_of(judge)->buffers.items[index].role == ROLE_RESULT &&
            replica_summaries(judge->replica)[index].changed_to_nonzero)
            return true;
    return obstruct(judge->replica->obstacle, OBSTACLE_INPUT,
                    "the original writes only zeros or nothing on this input, so a wrong variant could pass; a later "
                    "launch may be tuned");
}

/* From here on, the original's digest is accepted only because the original has passed. */
static bool try_original_against(struct judge *judge, const struct reference *reference, struct verdict *verdict) {
    const struct capture *capture = capture_of(judge);
    for (size_t index = 0; index < capture->buffers.count; index++) {
        const struct buffer *buffer = &capture->buffers.items[index];
        struct standard *standard = &judge->standards[index];
        const void *result = reference_result(reference, buffer);
        if (!result || buffer->role != ROLE_RESULT || !(standard->is_written || reference_changes(reference, buffer)))
            continue;
        *standard = (struct standard){.is_written = true,
                                      .expected = {buffer->type, result, buffer->piece.size, standard->expected.before},
                                      .fetched = standard->fetched};
        digest_add(&standard->identity, result, buffer->piece.size);
    }
    if (!judge_launch(judge, judge->replica->call->written, verdict))
        return false;
    for (size_t index = 0; verdict->status == STATUS_OK && index < capture->buffers.count; index++)
        if (reference_result(reference, &capture->buffers.items[index]))
            judge->standards[index].accepted = summary_digest(&replica_summaries(judge->replica)[index]);
    return true;
}

static bool reaches_a_result(const struct judge *judge, const struct reference *reference) {
    for (size_t index = 0; index < capture_of(judge)->buffers.count; index++) {
        const struct buffer *buffer = &capture_of(judge)->buffers.items[index];
        if (buffer->role == ROLE_RESULT && judge->standards[index].is_written && reference_result(reference, buffer))
            return true;
    }
    return false;
}

/* A reference may read what its key cannot cover, such as a host array; so a stored result that the original
 * disagrees with is computed afresh before the original is blamed. */
static bool adopt_reference(struct judge *judge, struct reference *reference) {
    struct obstacle *obstacle = judge->replica->obstacle;
    struct verdict verdict = {.status = STATUS_WRONG};
    if (!reference_open(reference, judge->replica->call, capture_of(judge), obstacle))
        return false;
    if (!reaches_a_result(judge, reference))
        return obstruct(obstacle, OBSTACLE_PROGRAM,
                        "the reference is given none of the launch's results; pass it the device pointers, and it gets "
                        "host copies");
    if ((reference->is_saved || reference_recall(reference, judge->store)) &&
        !try_original_against(judge, reference, &verdict))
        return false;
    if (verdict.status == STATUS_OK) {
        judge->record->saved.reference_runs++;
        return true;
    }
    judge->record->spent.reference_runs += !reference->is_saved;
    if (!reference->is_saved &&
        !(reference_call(reference, judge->store, obstacle) && try_original_against(judge, reference, &verdict)))
        return false;
    return verdict.status == STATUS_OK ||
           obstruct(obstacle, verdict.status == STATUS_WRONG ? OBSTACLE_PROGRAM : OBSTACLE_MACHINE,
                    "the original does not match the reference: %.300s", verdict.detail.text);
}

bool truth_establish(struct judge *judge, struct reference *reference) {
    bool is_bitwise = false;
    return take_first_run_as_standard(judge) && check_repeatability(judge, &is_bitwise) &&
           poison_outputs(judge, is_bitwise) && check_informative(judge) &&
           (!judge->replica->call->site->reference_key || adopt_reference(judge, reference));
}
