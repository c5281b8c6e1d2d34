/* The points of a tuning space. A point is a number whose digits choose the params' values, the last varying fastest,
 * so a space takes no memory however large it is. */
#pragma once
#include "core/digest.h"
#include "core/phrase.h"
#include "gputune/abi.h"

#define POINT_ORIGINAL SIZE_MAX

struct space {
    const struct gputune_param *params;
    unsigned param_count;
    const struct gputune_value *original_values;
};

bool values_equal(const struct gputune_value *left, const struct gputune_value *right);
/* Borrows an identifier. */
struct gputune_value value_from_json(const json_t *json);

size_t space_size(const struct space *space);
const struct gputune_value *space_value(const struct space *space, size_t point, unsigned param);
/* The point's place in its site's table of combinations. */
int space_combination(const struct space *space, size_t point);
/* A bit for each. */
unsigned space_compiled_params(const struct space *space);
/* Whether each of those params has the value that the program gives it. */
bool space_keeps_values(const struct space *space, size_t point, unsigned params);
/* Whether some value is an identifier, and not a number. */
bool space_has_names(const struct space *space);
/* Whether it is that of a directive without a param, whose first three are the block's axes. */
bool space_is_of_blocks(const struct space *space);
struct digest space_digest(const struct space *space);

/* An object of names and values. It outlasts edits to the lists of values, as a point's number does not. */
json_t *space_config(const struct space *space, size_t point);
/* An object of names and their lists of values. */
json_t *space_params(const struct space *space);
bool space_find(const struct space *space, const json_t *config, size_t *point);

/* "TILE=8 TYPE=float4" */
struct phrase config_label(const json_t *config);
struct phrase space_label(const struct space *space, size_t point);
