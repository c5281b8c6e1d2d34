/* A capture's file: a heading, stretches of bytes, a JSON description that points at them, and a checksum of it all.
 * The same calls write a field and read it, so a part of the format is spelt out once. */
#pragma once
#include "capture/shared_file.h"
#include "core/digest.h"
#include "core/index.h"
#include "core/list.h"
#include "core/obstacle.h"

struct archive {
    bool is_writing, has_failed;
    json_t *description;

    struct shared_file draft;
    struct index stretches; /* from their digests to their places, so that equal ones are kept once */

    const char *bytes; /* the file, mapped; what is read points into it */
    size_t size;
    struct digest seal;
    LIST(void *) allocations;
};

/* An object in the description. */
struct node {
    struct archive *archive;
    json_t *object;
};

/* Close the archive even after a failure. */
struct node archive_begin(struct archive *archive);
bool archive_publish(struct archive *archive, const char *path, double most_bytes, struct obstacle *obstacle);
bool archive_open(struct archive *archive, const char *path, struct obstacle *obstacle);
void archive_close(struct archive *archive);

/* Fields are changed only when reading, so a writer may pass constant ones. Any failure marks the archive. */
typedef void node_transfer(struct node node, void *item);

struct node node_child(struct node node, const char *name);
void node_integer(struct node node, const char *name, const void *field, size_t size);
void node_real(struct node node, const char *name, const double *field);
/* Null stays null. Equal bytes are read as the same pointer. */
void node_bytes(struct node node, const char *name, const void *const *field, const size_t *size);
/* Bytes too, since paths and source text may be in any encoding. */
void node_text(struct node node, const char *name, const char *const *field);
/* For a text that the field holds itself. */
void node_characters(struct node node, const char *name, const char *field, size_t capacity);
/* `field` is the address of a pointer to `count` items. Returns their count. Those that are read end with one more,
 * which is zeroed. */
size_t node_list(struct node node, const char *name, const void *field, size_t count, size_t item_size,
                 node_transfer *transfer);
/* Marks the archive unless this holds. */
void node_require(struct node node, bool holds);

/* The description names each field as its struct does, so a field that is renamed must keep its old name here. */
#define NODE_INTEGER(node, owner, field) node_integer(node, #field, &(owner)->field, sizeof(owner)->field)
#define NODE_TEXT(node, owner, field) node_text(node, #field, &(owner)->field)
#define NODE_LIST(node, owner, field, count, transfer)                                                                 \
    node_list(node, #field, &(owner)->field, count, sizeof *(owner)->field, transfer)
