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

/* The second `list` of `list<T>::list`, which like that of `list::list` names the class itself. */
static bool is_constructor_of_template(const struct token *name, const struct token *token) {
    for (int depth = 0; token->kind != TOKEN_END && token->previous && !token_among(token, "; { }");
         token = token->previous) {
        depth += token_is(token, ">") - token_is(token, "<");
        if (!depth)
            return token->previous->symbol == name->symbol;
    }
    return false;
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
        return !qualifier->symbol->is_namespace && qualifier->symbol != token->symbol;
    return token_is(qualifier, ">") && qualifier->where.end == previous->where.begin &&
           !is_constructor_of_template(token, qualifier);
}

struct token *statement_last_token(const struct statement *statement) {
    while (statement->body)
        statement = statement->body;
    return statement->semicolon ? statement->semicolon : statement->span.end->previous;
}
