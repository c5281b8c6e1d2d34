#include "plan/plan.h"

#include <string.h>

void snippet_add_text(struct arena *arena, snippet *to, const char *text) {
    VECTOR_PUSH(arena, *to, {.kind = PIECE_TEXT, .text = text, .length = strlen(text)});
}

void snippet_add_snippet(struct arena *arena, snippet *to, snippet from) {
    VECTOR_EACH (piece, from)
        VECTOR_PUSH(arena, *to, *piece);
}

bool param_is_compiled(const struct plan_param *param) {
    return param->kind <= PARAM_UNROLL;
}

const struct plan_value *combination_value(const struct plan_site *site, size_t combination, size_t param) {
    const struct plan_param *params = site->params.items;
    for (size_t later = param + 1; later < site->params.count; later++)
        if (param_is_compiled(&params[later]))
            combination /= params[later].values.count;
    return &params[param].values.items[combination % params[param].values.count];
}

bool combination_is_built(const struct plan_combination *combination) {
    return !combination->failed_requirement && !combination->compile_error;
}

bool site_tunes_block(const struct plan_site *site) {
    return site->params.items[0].kind == PARAM_BLOCK;
}
