#include "syntax/scope.h"

enum { MOST_UNINDEXED_DECLARATIONS = 32 };

struct scope *scope_open(struct arena *arena, enum scope_kind kind, struct scope *parent, struct span span) {
    struct scope *scope = ARENA_NEW(arena, struct scope);
    *scope = (struct scope){.kind = kind, .parent = parent, .span = span};
    return scope;
}

static void add_to_index(struct table *index, struct declaration *declaration) {
    void **slot = table_slot(index, &declaration->name->symbol, sizeof(void *));
    declaration->previous_namesake = *slot;
    *slot = declaration;
}

void scope_add(struct arena *arena, struct scope *scope, struct declaration *declaration) {
    if (scope->declarations.count == MOST_UNINDEXED_DECLARATIONS) {
        scope->index = ARENA_NEW(arena, struct table);
        scope->index->arena = arena;
        VECTOR_EACH (earlier, scope->declarations)
            add_to_index(scope->index, *earlier);
    }
    VECTOR_PUSH(arena, scope->declarations, declaration);
    if (scope->index)
        add_to_index(scope->index, declaration);
}

static bool is_visible(const struct scope *scope, const struct declaration *declaration, const struct token *place) {
    return scope->kind == SCOPE_CLASS || declaration->name->order <= place->order;
}

static struct declaration *find(const struct scope *scope, const struct symbol *symbol, const struct token *place) {
    if (scope->index) {
        struct declaration *declaration = table_find(scope->index, &symbol, sizeof(void *));
        while (declaration && !is_visible(scope, declaration, place))
            declaration = declaration->previous_namesake;
        return declaration;
    }
    for (size_t index = scope->declarations.count; index--;) {
        struct declaration *declaration = scope->declarations.items[index];
        if (declaration->name->symbol == symbol && is_visible(scope, declaration, place))
            return declaration;
    }
    return NULL;
}

struct declaration *scope_lookup(const struct symbol *symbol, const struct token *place) {
    struct declaration *found = NULL;
    for (const struct scope *scope = place->scope; scope && !found; scope = scope->parent)
        found = find(scope, symbol, place);
    return found;
}

struct declaration *nested_constant_at(const struct token *name) {
    struct declaration **constants = name->symbol->nested_constants.items;
    for (size_t low = 0, high = name->symbol->nested_constants.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (constants[middle]->name == name)
            return constants[middle];
        if (constants[middle]->name->order < name->order)
            low = middle + 1;
        else
            high = middle;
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
