#include "syntax/scope.h"

struct declaration *scope_lookup(const struct symbol *symbol, const struct token *place) {
    for (const struct scope *scope = place->scope; scope; scope = scope->parent) {
        for (size_t index = scope->declarations.count; index--;) {
            struct declaration *declaration = scope->declarations.items[index];
            if (declaration->name->symbol == symbol &&
                (scope->kind == SCOPE_CLASS || declaration->name->order <= place->order))
                return declaration;
        }
    }
    return NULL;
}

bool name_is_foreign(const struct token *token) {
    const struct token *previous = token->previous;
    if (token_is(previous, "template"))
        previous = previous->previous;
    if (token_is(previous, ".") || token_is(previous, "->"))
        return true;
    if (!token_is(previous, "::"))
        return false;
    const struct token *qualifier = previous->previous;
    if (qualifier->kind == TOKEN_NAME)
        return !qualifier->symbol->is_namespace;
    return token_is(qualifier, ">") && qualifier->where.end == previous->where.begin;
}

struct token *statement_last_token(const struct statement *statement) {
    while (statement->body)
        statement = statement->body;
    return statement->semicolon ? statement->semicolon : statement->span.end->previous;
}
