#include "core/space.h"

#include <string.h>

size_t space_size(const struct space *space) {
    size_t size = 1;
    for (unsigned param = 0; param < space->param_count; param++)
        size *= space->params[param].value_count;
    return size;
}

static unsigned digit_of(const struct space *space, size_t point, unsigned param) {
    for (unsigned later = param + 1; later < space->param_count; later++)
        point /= space->params[later].value_count;
    return point % space->params[param].value_count;
}

const struct gputune_value *space_value(const struct space *space, size_t point, unsigned param) {
    if (point == POINT_ORIGINAL)
        return &space->original_values[param];
    return &space->params[param].values[digit_of(space, point, param)];
}

int space_combination(const struct space *space, size_t point) {
    unsigned combination = 0;
    if (point == POINT_ORIGINAL)
        return GPUTUNE_ORIGINAL;
    for (unsigned param = 0; param < space->param_count; param++)
        if (space->params[param].is_compiled)
            combination = combination * space->params[param].value_count + digit_of(space, point, param);
    return (int)combination;
}

bool values_equal(const struct gputune_value *left, const struct gputune_value *right) {
    if (left->kind != right->kind)
        return false;
    return left->kind == GPUTUNE_IDENTIFIER ? !strcmp(left->identifier, right->identifier)
                                            : left->number == right->number;
}

unsigned space_compiled_params(const struct space *space) {
    unsigned params = 0;
    for (unsigned param = 0; param < space->param_count; param++)
        params |= (unsigned)!!space->params[param].is_compiled << param;
    return params;
}

bool space_has_names(const struct space *space) {
    for (const struct gputune_param *param = space->params; param < space->params + space->param_count; param++)
        for (unsigned index = 0; index < param->value_count; index++)
            if (param->values[index].kind == GPUTUNE_IDENTIFIER)
                return true;
    return false;
}

bool space_keeps_values(const struct space *space, size_t point, unsigned params) {
    for (unsigned param = 0; param < space->param_count; param++)
        if (params >> param & 1 && !values_equal(space_value(space, point, param), &space->original_values[param]))
            return false;
    return true;
}

bool space_is_of_blocks(const struct space *space) {
    return space->param_count >= 3 && !strcmp(space->params[0].name, "block_x") &&
           !strcmp(space->params[1].name, "block_y") && !strcmp(space->params[2].name, "block_z");
}

struct digest space_digest(const struct space *space) {
    struct digest digest = {0};
    for (const struct gputune_param *param = space->params; param < space->params + space->param_count; param++) {
        digest_add_text(&digest, param->name);
        for (unsigned index = 0; index < param->value_count; index++) {
            digest_add_number(&digest, param->values[index].number);
            digest_add_text(&digest, param->values[index].identifier);
        }
    }
    return digest;
}

static json_t *value_to_json(const struct gputune_value *value) {
    if (value->kind == GPUTUNE_ABSENT)
        return json_null();
    return value->kind == GPUTUNE_NUMBER ? json_integer(value->number) : json_from_bytes(value->identifier);
}

json_t *space_config(const struct space *space, size_t point) {
    json_t *config = json_object();
    for (unsigned param = 0; param < space->param_count; param++)
        json_object_set_new(config, space->params[param].name, value_to_json(space_value(space, point, param)));
    return config;
}

json_t *space_params(const struct space *space) {
    json_t *params = json_object();
    for (const struct gputune_param *param = space->params; param < space->params + space->param_count; param++) {
        json_t *values = json_array();
        for (unsigned index = 0; index < param->value_count; index++)
            json_array_append_new(values, value_to_json(&param->values[index]));
        json_object_set_new(params, param->name, values);
    }
    return params;
}

struct gputune_value value_from_json(const json_t *json) {
    struct gputune_value value = {GPUTUNE_NUMBER, json_integer_value(json), json_string_value(json)};
    if (!json_is_integer(json))
        value.kind = value.identifier ? GPUTUNE_IDENTIFIER : GPUTUNE_ABSENT;
    return value;
}

static bool find_digit(const struct gputune_param *param, const json_t *json, unsigned *digit) {
    struct gputune_value wanted = value_from_json(json);
    for (*digit = 0; *digit < param->value_count; ++*digit)
        if (values_equal(&param->values[*digit], &wanted))
            return true;
    return false;
}

bool space_find(const struct space *space, const json_t *config, size_t *point) {
    size_t found = 0;
    if (json_object_size(config) != space->param_count)
        return false;
    for (const struct gputune_param *param = space->params; param < space->params + space->param_count; param++) {
        unsigned digit;
        if (!find_digit(param, json_object_get(config, param->name), &digit))
            return false;
        found = found * param->value_count + digit;
    }
    *point = found;
    return true;
}

struct phrase config_label(const json_t *config) {
    struct phrase label = {""};
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)config, name, value) {
        const char *gap = *label.text ? " " : "";
        if (json_is_integer(value))
            phrase_add(&label, "%s%s=%lld", gap, name, (long long)json_integer_value(value));
        else if (json_is_string(value))
            phrase_add(&label, "%s%s=%s", gap, name, json_string_value(value));
    }
    return *label.text ? label : phrase_format("as written");
}

struct phrase space_label(const struct space *space, size_t point) {
    json_t *config = space_config(space, point);
    struct phrase label = config_label(config);
    json_decref(config);
    return label;
}
