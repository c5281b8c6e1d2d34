#include "runners/judge.h"

#include <stdlib.h>
#include <string.h>

static size_t buffer_count(const struct judge *judge) {
    return judge->replica->capture.buffers.count;
}

static const struct buffer *buffer_at(const struct judge *judge, size_t index) {
    return &judge->replica->capture.buffers.items[index];
}

struct digest summary_digest(const struct summary *summary) {
    return (struct digest){summary->digest_low, summary->digest_high};
}

static struct digest last_digest(const struct judge *judge, size_t index) {
    return summary_digest(&replica_summaries(judge->replica)[index]);
}

static bool is_ignored(const struct judge *judge, size_t buffer) {
    enum role role = buffer_at(judge, buffer)->role;
    return role == ROLE_SCRATCH || (role == ROLE_OUTSIDE && judge->standards[buffer].is_written);
}

static bool is_compared(const struct judge *judge, size_t index) {
    return buffer_at(judge, index)->role == ROLE_RESULT && judge->standards[index].is_written;
}

bool judge_sees_same_digests(const struct judge *judge) {
    for (size_t index = 0; index < buffer_count(judge); index++)
        if (!is_ignored(judge, index) && !digest_equal(last_digest(judge, index), judge->standards[index].accepted))
            return false;
    return true;
}

bool judge_run_original(struct judge *judge) {
    struct reply reply;
    struct replica *replica = judge->replica;
    if (!replica_ask(replica, (struct request){REQUEST_RUN, 0}, replica->call->written, &reply))
        return false;
    /* A kernel that waits for the host would hold up every run for the whole of the first deadline. */
    bool never_ends = reply.outcome == OUTCOME_TIMEOUT && !judge->standards;
    return reply.outcome == OUTCOME_DONE ||
           obstruct(replica->obstacle, never_ends ? OBSTACLE_PROGRAM : OBSTACLE_MACHINE, "the original fails %s: %s",
                    replica->call->site->is_region ? "in its trial" : "on a copy of its memory", reply.message.text);
}

static bool is_one_number(const struct buffer *buffer) {
    return buffer->part && (buffer->is_growth || buffer->piece.size == element_size(buffer->type));
}

/* Returns the buffer, or the count of them for none. Needs nothing from the host. */
static size_t find_stray_write(const struct judge *judge, struct phrase *detail) {
    for (size_t index = 0; index < buffer_count(judge); index++) {
        const struct buffer *buffer = buffer_at(judge, index);
        const struct summary *summary = &replica_summaries(judge->replica)[index];
        bool is_as_original = judge->standards[index].is_written
                                  ? digest_equal(last_digest(judge, index), judge->standards[index].accepted)
                                  : !summary->changed_words;
        if (is_ignored(judge, index) || is_compared(judge, index) || is_as_original)
            continue;
        struct phrase place =
            is_one_number(buffer)
                ? phrase_format("%s", buffer->name)
                : element_name(buffer->type, buffer->name,
                               buffer->offset + (summary->changed_words ? (long long)~summary->not_first_change : 0));
        *detail = phrase_format(buffer->role == ROLE_CANARY ? "writes outside the allocation, at %s"
                                                            : "changes %s, which should stay as it is",
                                place.text);
        return index;
    }
    return buffer_count(judge);
}

static struct digest verdict_key(const struct judge *judge, size_t index) {
    const struct buffer *buffer = buffer_at(judge, index);
    struct digest key = judge->standards[index].identity, actual = last_digest(judge, index);
    double tolerances[] = {judge->tolerance.is_exact, judge->tolerance.absolute, judge->tolerance.relative};
    uint64_t layout[] = {buffer->type, buffer->piece.size, buffer->piece.address % 8, buffer->offset};
    digest_add(&key, &actual, sizeof actual);
    digest_add(&key, tolerances, sizeof tolerances);
    digest_add(&key, layout, sizeof layout);
    digest_add_text(&key, buffer->name); /* the verdict's text has it */
    return key;
}

static bool recall(const struct judge *judge, size_t index, struct phrase *difference) {
    *difference->text = 0;
    return digest_equal(last_digest(judge, index), judge->standards[index].accepted) ||
           store_find_verdict(judge->store, verdict_key(judge, index), difference);
}

static bool lacks_expected_bytes(const struct judge *judge) {
    struct phrase difference;
    for (size_t index = 0; index < buffer_count(judge); index++)
        if (is_compared(judge, index) && !judge->standards[index].expected.bytes && !recall(judge, index, &difference))
            return true;
    return false;
}

static const void *fetch(struct judge *judge, size_t index) {
    judge->record->spent.bytes += buffer_at(judge, index)->piece.size;
    return replica_fetch(judge->replica, index);
}

static bool fetch_expected_bytes(struct judge *judge) {
    if (!judge_run_original(judge))
        return false;
    for (size_t index = 0; index < buffer_count(judge); index++) {
        struct standard *standard = &judge->standards[index];
        if (!is_compared(judge, index) || standard->expected.bytes)
            continue;
        const void *bytes = fetch(judge, index);
        standard->fetched = bytes ? malloc(standard->expected.size) : NULL;
        if (!standard->fetched)
            return obstruct_no_memory(judge->replica->obstacle);
        standard->expected.bytes = memcpy(standard->fetched, bytes, standard->expected.size);
        /* An original that adds with atomics rounds differently in each run. */
        standard->identity = standard->accepted = last_digest(judge, index);
    }
    return true;
}

static bool judge_buffer(struct judge *judge, size_t index, struct phrase *difference) {
    const struct buffer *buffer = buffer_at(judge, index);
    if (recall(judge, index, difference)) {
        judge->record->saved.comparisons++;
        judge->record->saved.bytes += buffer->piece.size;
        return true;
    }
    if (!judge->standards[index].expected.bytes)
        return obstruct(judge->replica->obstacle, OBSTACLE_BUSY, "a stored comparison can no longer be read");
    const void *actual = fetch(judge, index);
    if (!actual)
        return false;
    struct difference found = compare(&judge->standards[index].expected, actual, judge->tolerance);
    if (found.count && buffer->is_growth)
        *difference = phrase_format("%s differ", buffer->name);
    else if (found.count && is_one_number(buffer))
        *difference = difference_describe_number(&found, buffer->type, buffer->name);
    else if (found.count)
        *difference = difference_describe(&found, buffer->type, buffer->name, buffer->offset);
    judge->record->spent.comparisons++;
    store_save_verdict(judge->store, verdict_key(judge, index), difference->text);
    return true;
}

/* The verdict stands already; this only adds the values, for the user. */
static bool describe_stray_write(const struct judge *judge, size_t index, struct phrase *detail) {
    struct judge exact = *judge;
    struct phrase difference;
    if (buffer_at(judge, index)->role == ROLE_CANARY || judge->standards[index].is_written)
        return true;
    exact.tolerance.is_exact = true;
    if (!judge_buffer(&exact, index, &difference))
        return false;
    if (*difference.text)
        phrase_add(detail, ": %s", difference.text);
    return true;
}

/* Gives the verdict as far as the GPU alone can. */
static bool run_launch(struct judge *judge, const struct gputune_launch *launch, struct verdict *verdict) {
    struct reply reply;
    if (!replica_ask(judge->replica, (struct request){REQUEST_RUN, 0}, launch, &reply))
        return false;
    *verdict = verdict_of_reply(&reply);
    size_t stray = verdict->status == STATUS_OK ? find_stray_write(judge, &verdict->detail) : buffer_count(judge);
    if (stray == buffer_count(judge))
        return true;
    verdict->status = STATUS_WRONG;
    return describe_stray_write(judge, stray, &verdict->detail);
}

bool judge_launch(struct judge *judge, const struct gputune_launch *launch, struct verdict *verdict) {
    if (!run_launch(judge, launch, verdict))
        return false;
    if (verdict->status == STATUS_OK && lacks_expected_bytes(judge) &&
        !(fetch_expected_bytes(judge) && run_launch(judge, launch, verdict)))
        return false;
    for (size_t index = 0; verdict->status == STATUS_OK && index < buffer_count(judge); index++) {
        if (is_compared(judge, index) && !judge_buffer(judge, index, &verdict->detail))
            return false;
        if (*verdict->detail.text)
            verdict->status = STATUS_WRONG;
    }
    return true;
}

void judge_destroy(struct judge *judge) {
    for (size_t index = 0; judge->standards && index < buffer_count(judge); index++)
        free(judge->standards[index].fetched);
    free(judge->standards);
}
