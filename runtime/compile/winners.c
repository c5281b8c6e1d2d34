#include "compile/winners.h"

#include "compile/workshop.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void winners_note(const char *folder, const struct gputune_call *call, const struct space *space, size_t point) {
    struct path site = path_format("%s/winners/%s", folder, call->site->code_key);
    struct contents lines = {0};
    struct digest name = {0};
    FILE *out = open_memstream(&lines.bytes, &lines.size);
    for (unsigned param = 0; out && param < space->param_count; param++)
        fprintf(out, "%s=%s\n", space->params[param].name, value_spelling(space_value(space, point, param)).text);
    if (out && fclose(out) == 0 && folder_make(site.text)) {
        digest_add(&name, lines.bytes, lines.size);
        file_publish(path_format("%s/%016llx", site.text, (unsigned long long)name.low).text, lines.bytes, lines.size);
    }
    free(lines.bytes);
}

int winners_find(const struct gputune_recipe *recipe, const struct space *space, size_t point) {
    const struct gputune_built *built = recipe->built;
    for (; built->combination != GPUTUNE_ORIGINAL; built++) {
        bool is_same = true;
        for (unsigned param = 0; is_same && param < space->param_count; param++)
            is_same = !(recipe->constant_params >> param & 1) ||
                      space_value(space, point, param) == &space->params[param].values[built->digits[param]];
        if (is_same)
            break;
    }
    return built->combination;
}

/* Zero if its value has left the space. */
static unsigned digit_in(const char *config, const struct gputune_param *param) {
    for (unsigned digit = 0; digit < param->value_count; digit++)
        if (strstr(config, phrase_format("\n%s=%s\n", param->name, value_spelling(&param->values[digit]).text).text))
            return digit;
    return 0;
}

size_t winners_list(const struct gputune_recipe *recipe, const struct space *space, size_t *points, size_t most) {
    size_t count = 0;
    for (const struct gputune_built *built = recipe->built; built->combination != GPUTUNE_ORIGINAL && count < most;
         built++) {
        size_t point = 0;
        for (unsigned param = 0; param < space->param_count; param++)
            point = point * space->params[param].value_count + digit_in(built->config, &space->params[param]);
        points[count++] = point;
    }
    return count;
}
