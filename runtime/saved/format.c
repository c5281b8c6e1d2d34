/* A capture's description. What a release has written, every later one must read. */
#include "saved/saved.h"

#include "saved/site_format.h"

static void transfer_digest(struct node node, struct digest *digest) {
    NODE_INTEGER(node, digest, low);
    NODE_INTEGER(node, digest, high);
}

static void transfer_stretch(struct node node, const char *name, struct stretch *stretch) {
    node_bytes(node, name, (const void *const *)&stretch->bytes, &stretch->size);
}

static void transfer_numbers(struct node node, const char *name, const void *numbers, size_t count, size_t size) {
    for (size_t index = 0; index < count; index++)
        node_integer(node, phrase_format("%s%zu", name, index).text, (const char *)numbers + index * size, size);
}

#define TRANSFER_ARRAY(node, name, array) transfer_numbers(node, name, array, COUNT_OF(array), sizeof *(array))

static void transfer_launch(struct node node, void *item) {
    struct saved_launch *launch = item;
    const char *status = status_name(launch->status);
    node_text(node, "status", &status);
    launch->status = status_named(status);
    if (launch->status != STATUS_OK)
        return NODE_TEXT(node, launch, refusal);
    NODE_TEXT(node, launch, kernel);
    TRANSFER_ARRAY(node, "grid", launch->grid);
    TRANSFER_ARRAY(node, "block", launch->block);
    NODE_INTEGER(node, launch, shared_bytes);
    transfer_stretch(node, "layout", &launch->layout);
    transfer_stretch(node, "arguments", &launch->arguments);
    NODE_INTEGER(node, launch, signature);
    node_require(node, launch->layout.size <= GPUTUNE_MOST_ARGUMENTS * sizeof(struct saved_argument) &&
                           launch->arguments.size <= GPUTUNE_ARGUMENT_BYTES);
}

static void transfer_block(struct node node, void *item) {
    struct saved_block *saved = item;
    struct block *block = &saved->block;
    size_t expected_size = block->extent.size;
    NODE_TEXT(node, saved, name);
    NODE_INTEGER(node, &block->extent, begin);
    node_bytes(node, "contents", &saved->contents, &block->extent.size);
    node_bytes(node, "expected", &block->expected, &expected_size);
    NODE_INTEGER(node, block, holds_pointers);
    NODE_INTEGER(node, block, is_named_by_reference);
    node_require(node, !block->expected || expected_size == block->extent.size);
}

static void transfer_root(struct node node, void *item) {
    struct root *root = item;
    NODE_INTEGER(node, root, block);
    NODE_INTEGER(node, root, address);
    NODE_INTEGER(node, root, end);
    NODE_INTEGER(node, root, kind);
    NODE_INTEGER(node, root, type);
    node_characters(node, "name", root->name, sizeof root->name);
}

static void transfer_image(struct node node, void *item) {
    transfer_stretch(node, "fat_binary", item);
}

static void transfer_sizes(struct node node, struct situation *situation) {
    NODE_INTEGER(node, situation, size_count);
    node_require(node, situation->size_count <= MOST_SIZES);
    for (unsigned index = 0; index < situation->size_count && !node.archive->has_failed; index++) {
        struct size *size = &situation->sizes[index];
        struct node child = node_child(node, phrase_format("size%u", index).text);
        node_characters(child, "name", size->name, sizeof size->name);
        node_real(child, "value", &size->value);
    }
}

void saved_transfer(struct node root, struct saved *saved) {
    call_transfer(node_child(root, "call"), &saved->call);
    transfer_digest(node_child(root, "shape"), &saved->keys.shape);
    transfer_digest(node_child(root, "unseen_code"), &saved->keys.unseen_code);
    NODE_INTEGER(root, saved, is_of_class);
    transfer_sizes(node_child(root, "sizes"), &saved->situation);

    NODE_TEXT(root, saved, marker);
    NODE_TEXT(root, saved, instance);
    NODE_TEXT(root, saved, argument_names);
    transfer_launch(node_child(root, "written"), &saved->written);
    saved->launch_count = NODE_LIST(root, saved, launches, saved->launch_count, transfer_launch);
    transfer_stretch(root, "choices", &saved->choices);

    saved->block_count = NODE_LIST(root, saved, blocks, saved->block_count, transfer_block);
    saved->root_count = NODE_LIST(root, saved, roots, saved->root_count, transfer_root);
    NODE_INTEGER(root, saved, has_out);
    TRANSFER_ARRAY(root, "kernel_term", saved->kernel_terms.values);
    TRANSFER_ARRAY(root, "context_term", saved->context_terms.values);
    saved->code.image_count = NODE_LIST(root, &saved->code, images, saved->code.image_count, transfer_image);
}
