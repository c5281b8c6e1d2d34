#include "saved/site_format.h"

#include <string.h>

/* Of a list that ends with an item whose first member is null. */
static size_t count_before_null(const void *items, size_t item_size) {
    size_t count = 0;
    while (items && *(const void *const *)((const char *)items + count * item_size))
        count++;
    return count;
}

#define NODE_ENDED_LIST(node, owner, field, transfer)                                                                  \
    NODE_LIST(node, owner, field, count_before_null((owner)->field, sizeof *(owner)->field), transfer)

/* For a count that lies in the program's constant data. */
static void set_count(struct node node, const unsigned *field, size_t count) {
    if (!node.archive->is_writing)
        *(unsigned *)field = count;
}

static void transfer_value(struct node node, void *item) {
    struct gputune_value *value = item;
    NODE_INTEGER(node, value, kind);
    NODE_INTEGER(node, value, number);
    NODE_TEXT(node, value, identifier);
}

static void transfer_param(struct node node, void *item) {
    struct gputune_param *param = item;
    NODE_TEXT(node, param, name);
    NODE_INTEGER(node, param, is_compiled);
    set_count(node, &param->value_count, NODE_LIST(node, param, values, param->value_count, transfer_value));
    node_require(node, param->value_count);
}

static void transfer_site(struct node node, void *item) {
    struct gputune_site *site = item;
    NODE_TEXT(node, site, name);
    NODE_TEXT(node, site, file);
    NODE_INTEGER(node, site, line);
    NODE_INTEGER(node, site, toolkit_version);
    NODE_TEXT(node, site, code_key);
    NODE_TEXT(node, site, requirements_key);
    NODE_TEXT(node, site, reference_key);
    NODE_INTEGER(node, site, is_exact);
    node_real(node, "absolute_tolerance", &site->absolute_tolerance);
    node_real(node, "relative_tolerance", &site->relative_tolerance);
    set_count(node, &site->param_count, NODE_LIST(node, site, params, site->param_count, transfer_param));
    node_require(node, site->param_count <= GPUTUNE_MOST_PARAMS);
}

static void transfer_line(struct node node, void *item) {
    struct gputune_line *line = item;
    NODE_TEXT(node, line, file);
    NODE_INTEGER(node, line, number);
    NODE_TEXT(node, line, text);
}

static void transfer_word(struct node node, void *item) {
    node_text(node, "text", (const char *const *)item);
}

static void transfer_file(struct node node, void *item) {
    struct gputune_file *file = item;
    NODE_TEXT(node, file, name);
    NODE_TEXT(node, file, text);
}

static void transfer_built(struct node node, void *item) {
    struct gputune_built *built = item;
    const void *digits = built->digits;
    size_t size = sizeof built->digits;
    NODE_INTEGER(node, built, combination);
    NODE_TEXT(node, built, config);
    node_bytes(node, "digits", &digits, &size);
    node_require(node, size <= sizeof built->digits);
    if (!node.archive->is_writing && !node.archive->has_failed && digits)
        memcpy(built->digits, digits, size);
}

/* With the one that ends the list. */
static size_t count_built(const struct gputune_built *built) {
    size_t count = 0;
    while (built && built[count++].combination != GPUTUNE_ORIGINAL)
        continue;
    return count;
}

static void transfer_recipe(struct node node, void *item) {
    struct gputune_recipe *recipe = item;
    NODE_INTEGER(node, recipe, constant_params);
    NODE_INTEGER(node, recipe, code_params);
    size_t built_count = NODE_LIST(node, recipe, built, count_built(recipe->built), transfer_built);
    node_require(node, built_count && recipe->built[built_count - 1].combination == GPUTUNE_ORIGINAL);
    NODE_TEXT(node, recipe, kernel);
    NODE_ENDED_LIST(node, recipe, constants, transfer_word);
    NODE_ENDED_LIST(node, recipe, whole, transfer_file);
    NODE_ENDED_LIST(node, recipe, lean, transfer_file);
    NODE_TEXT(node, recipe, nvcc);
    NODE_TEXT(node, recipe, directory);
    NODE_TEXT(node, recipe, architectures);
    NODE_ENDED_LIST(node, recipe, flags, transfer_word);
}

void call_transfer(struct node node, struct gputune_call *call) {
    node_require(node, NODE_LIST(node, call, site, 1, transfer_site) == 1);
    if (node.archive->has_failed)
        return;
    unsigned param_count = call->site->param_count;
    node_require(node, NODE_LIST(node, call, original_values, param_count, transfer_value) == param_count);
    call->key_count = NODE_LIST(node, call, keys, call->key_count, transfer_value);
    NODE_TEXT(node, call, metric);
    NODE_ENDED_LIST(node, call, excerpt, transfer_line);
    if (!NODE_LIST(node, call, recipe, call->recipe != NULL, transfer_recipe))
        call->recipe = NULL;
}
