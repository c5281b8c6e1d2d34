#include "plan/plan.h"

#include <limits.h>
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

bool param_has_cases(const struct plan_param *param) {
    return param_is_compiled(param) && !param->is_open;
}

const char *param_number_type(const struct plan_param *param) {
    VECTOR_EACH (value, param->values)
        if (value->number > INT_MAX || value->number < INT_MIN)
            return "long long";
    return "int";
}

bool site_compiles_on_demand(const struct plan_site *site) {
    return site->recipe && site->is_kernel_cloned;
}

bool combination_is_built(const struct plan_combination *combination) {
    return !combination->failed_requirement && !combination->compile_error;
}

bool site_tunes_block(const struct plan_site *site) {
    return site->params.items[0].kind == PARAM_BLOCK;
}
