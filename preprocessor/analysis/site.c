/* Small questions about places in the source, which several passes ask. */
#include "analysis/site.h"

bool site_refuse(struct site *site, struct location where, const char *message) {
    report_error(site->unit->diagnostics, where, "%s", message);
    return false;
}

bool is_in_body(const struct token *token) {
    const struct scope *scope = token->scope;
    if (!scope || scope->kind == SCOPE_CLASS)
        return false;
    /* A function's own scope holds only its head, and a lambda's only its body. */
    return scope->kind == SCOPE_FUNCTION ? !span_holds(scope->span, scope->head.first)
                                         : !token_is(scope->span.first, "template");
}

const struct scope *function_around(const struct token *token) {
    const struct scope *scope = is_in_body(token) ? token->scope : NULL;
    while (scope && scope->kind != SCOPE_FUNCTION)
        scope = scope->parent;
    return scope;
}

bool is_in_device_code(const struct token *token) {
    for (const struct scope *scope = token->scope; scope; scope = scope->parent)
        if (scope->kind == SCOPE_FUNCTION && span_mentions(scope->head, "__global__ __device__"))
            return true;
    return false;
}

bool span_holds(struct span span, const struct token *token) {
    return !span_is_empty(span) && span.first->order <= token->order && token->order <= span.end->previous->order;
}
