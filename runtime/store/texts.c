#include "store/texts.h"

#include <string.h>

char *text_of_json(json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT);
    json_decref(value);
    return text;
}

char *text_of_point(const struct space *space, size_t point) {
    if (point == POINT_ORIGINAL)
        return strdup("");
    json_t *config = space_config(space, point);
    char *text =
        json_object_size(config) == space->param_count ? json_dumps(config, JSON_COMPACT | JSON_SORT_KEYS) : NULL;
    json_decref(config);
    return text;
}

bool point_of_text(const struct space *space, const char *text, size_t *point) {
    *point = POINT_ORIGINAL;
    if (!*text)
        return true;
    json_t *config = json_loads(text, 0, NULL);
    bool is_found = space_find(space, config, point);
    json_decref(config);
    return is_found;
}
