/* The fields of an archive's description. */
#include "saved/archive.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void node_require(struct node node, bool holds) {
    node.archive->has_failed |= !holds;
}

/* Takes the value, and returns it as the description has it. */
static json_t *put(struct node node, const char *name, json_t *value) {
    node_require(node, json_object_set_new(node.object, name, value) == 0);
    return json_object_get(node.object, name);
}

struct node node_child(struct node node, const char *name) {
    return (struct node){node.archive, node.archive->is_writing ? put(node, name, json_object())
                                                                : json_object_get(node.object, name)};
}

/* CUDA's hosts are all little-endian. */
void node_integer(struct node node, const char *name, const void *field, size_t size) {
    json_int_t number = 0;
    if (node.archive->is_writing) {
        memcpy(&number, field, size);
        put(node, name, json_integer(number));
        return;
    }
    node_require(node, json_unpack(node.object, "{sI}", name, &number) == 0);
    memcpy((void *)field, &number, size);
}

void node_real(struct node node, const char *name, const double *field) {
    uint64_t bits; /* JSON has no infinity */
    memcpy(&bits, field, sizeof bits);
    node_integer(node, name, &bits, sizeof bits);
    if (!node.archive->is_writing)
        memcpy((void *)field, &bits, sizeof bits);
}

static json_t *add_stretch(struct archive *archive, const void *bytes, size_t size) {
    struct digest digest = {0};
    size_t place = 0;
    digest_add(&digest, bytes, size);
    bool is_kept =
        index_find(&archive->stretches, digest.low, &place) ||
        (shared_file_append(&archive->draft, bytes, size, &place) && index_set(&archive->stretches, digest.low, place));
    return is_kept ? json_pack("[II]", (json_int_t)place, (json_int_t)size) : NULL;
}

void node_bytes(struct node node, const char *name, const void *const *field, const size_t *size) {
    const struct archive *archive = node.archive;
    if (archive->is_writing) {
        put(node, name, *field ? add_stretch(node.archive, *field, *size) : json_null());
        return;
    }
    json_t *stretch = json_object_get(node.object, name);
    json_int_t place = 0, length = 0;
    bool is_within = json_unpack(stretch, "[II]", &place, &length) == 0 && (size_t)place <= archive->size &&
                     (size_t)length <= archive->size - place;
    node_require(node, is_within || json_is_null(stretch));
    *(const void **)field = is_within ? archive->bytes + place : NULL;
    *(size_t *)size = is_within ? length : 0;
}

void node_text(struct node node, const char *name, const char *const *field) {
    size_t size = node.archive->is_writing && *field ? strlen(*field) + 1 : 0;
    node_bytes(node, name, (const void *const *)field, &size);
    node_require(node, !*field || (size && !(*field)[size - 1]));
}

void node_characters(struct node node, const char *name, const char *field, size_t capacity) {
    const char *text = field;
    node_text(node, name, &text);
    if (!node.archive->is_writing && !node.archive->has_failed)
        snprintf((char *)field, capacity, "%s", text ?: "");
}

static char *allocate(struct node node, size_t count, size_t item_size) {
    void **allocation = LIST_ADD(node.archive->allocations);
    if (allocation)
        *allocation = calloc(count, item_size);
    node_require(node, allocation && *allocation);
    return allocation ? *allocation : NULL;
}

size_t node_list(struct node node, const char *name, const void *field, size_t count, size_t item_size,
                 node_transfer *transfer) {
    bool is_writing = node.archive->is_writing;
    json_t *list = is_writing ? put(node, name, json_array()) : json_object_get(node.object, name);
    char *items;
    node_require(node, json_is_array(list));
    if (is_writing) {
        memcpy((void *)&items, field, sizeof items);
    } else {
        count = json_array_size(list);
        items = allocate(node, count + 1, item_size);
        memcpy((void *)field, (void *)&items, sizeof items);
    }
    for (size_t index = 0; index < count && !node.archive->has_failed; index++) {
        node_require(node, !is_writing || json_array_append_new(list, json_object()) == 0);
        transfer((struct node){node.archive, json_array_get(list, index)}, items + index * item_size);
    }
    return node.archive->has_failed ? 0 : count;
}
