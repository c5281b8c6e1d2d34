#include "syntax/declare.h"

#include "syntax/declarator.h"

/* A statement's own names are declared before those of a lambda in it, which may stand earlier. */
static void add_nested_constant(struct unit *unit, struct symbol *symbol, struct declaration *constant) {
    VECTOR_PUSH(unit->arena, symbol->nested_constants, constant);
    struct declaration **constants = symbol->nested_constants.items;
    size_t index = symbol->nested_constants.count - 1;
    for (; index && constants[index - 1]->name->order > constant->name->order; index--)
        constants[index] = constants[index - 1];
    constants[index] = constant;
}

/* `symbol` is the name that it is filed under at namespace scope. */
static struct declaration *declare_as(struct unit *unit, struct declaration model, struct symbol *symbol) {
    struct declaration *declaration = ARENA_NEW(unit->arena, struct declaration);
    *declaration = model;
    declaration->is_in_namespace = unit->open_namespaces > 0;
    symbol->is_template |= !span_is_empty(model.template_head);
    if (!model.scope) {
        VECTOR_PUSH(unit->arena, symbol->globals, declaration);
        VECTOR_PUSH(unit->arena, unit->globals, declaration);
        return declaration;
    }
    scope_add(unit->arena, model.scope, declaration);
    if ((model.kind == DECLARATION_CONSTANT || model.kind == DECLARATION_ENUMERATOR) && model.statement)
        add_nested_constant(unit, symbol, declaration);
    return declaration;
}

static struct declaration *declare(struct unit *unit, struct declaration model) {
    return declare_as(unit, model, model.name->symbol);
}

void declare_parameters(struct unit *unit, struct span list, struct scope *scope, bool of_template) {
    span_list parameters = span_split_types(unit->arena, list);
    VECTOR_EACH (parameter, parameters) {
        struct declaration model = {.kind = of_template ? DECLARATION_CONSTANT : DECLARATION_VARIABLE, .scope = scope};
        struct declarator declarator;
        if (of_template && token_among(parameter->first, "class typename template") && !span_find(*parameter, "::")) {
            struct token *equals = span_find(*parameter, "=");
            model.kind = DECLARATION_TYPE;
            model.name = (equals ? equals : parameter->end)->previous;
        } else if (declarator_read(*parameter, false, &declarator) && declarator.has_type) {
            model.name = declarator.name;
            model.is_indirect = declarator.is_indirect;
        }
        if (model.name && model.name->kind == TOKEN_NAME)
            declare(unit, model);
    }
}

static struct scope *open_template_scope(struct unit *unit, struct span heads, struct statement *statement,
                                         struct scope *parent) {
    if (span_is_empty(heads))
        return parent;
    struct scope *scope = scope_open(unit->arena, SCOPE_BLOCK, parent, statement->span);
    for (struct token *head = heads.first, *end; head != heads.end; head = end) {
        end = token_skip_angles(head->next, statement->span.end);
        declare_parameters(unit, (struct span){head->next->next, end->previous}, scope, true);
    }
    return scope;
}

static void declare_enumerators(struct unit *unit, struct declaration model, struct token *body) {
    span_list enumerators = span_split_expressions(unit->arena, token_inside(body));
    model.kind = DECLARATION_ENUMERATOR;
    VECTOR_EACH (enumerator, enumerators) {
        if (span_is_empty(*enumerator) || enumerator->first->kind != TOKEN_NAME)
            continue;
        struct token *equals = span_find(*enumerator, "=");
        model.name = enumerator->first;
        model.declarator = *enumerator;
        model.initializer = (struct span){equals ? equals->next : enumerator->end, enumerator->end};
        model.previous_enumerator = declare(unit, model);
    }
}

/* Returns the scope of its members if the specifiers define a class. */
static struct scope *declare_type(struct unit *unit, struct declaration model, const struct declarator *declarator,
                                  struct scope *inner) {
    struct token *body = declarator->type_body;
    model.kind = declarator->is_enumeration ? DECLARATION_ENUMERATION : DECLARATION_TYPE;
    model.name = declarator->type_name;
    if (body && !declarator->is_enumeration)
        model.members = scope_open(unit->arena, SCOPE_CLASS, inner, token_inside(body));
    if (model.name)
        declare(unit, model);
    if (body && declarator->is_enumeration &&
        !span_find((struct span){model.statement->span.first, body}, "class struct"))
        declare_enumerators(unit, model, body);
    return model.members;
}

/* The class in `int list<T>::size()`, or null if the name is no class's member. */
static struct symbol *owning_class(const struct declarator *declarator) {
    for (struct token *token = declarator->start; token != declarator->name; token = token->next)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the walk meets the name before the list ends
        if (token->kind == TOKEN_NAME && !token->symbol->is_namespace && token_among(token->next, ":: <"))
            return token->symbol;
    return NULL;
}

static struct scope *members_of(const struct symbol *class_name) {
    VECTOR_EACH (declaration, class_name->globals)
        if ((*declaration)->members)
            return (*declaration)->members;
    return NULL;
}

/* Tells `dim3 block(TILE, TILE);` from `int size(list);`. */
static bool starts_expression(const struct token *token, int depth) {
    if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_LITERAL || token_among(token, "( - sizeof"))
        return true;
    if (token->symbol->macros.count)
        return depth && starts_expression(token->symbol->macros.items[0]->body.first, depth - 1);
    return token->symbol->globals.count && token->symbol->globals.items[0]->kind <= DECLARATION_ENUMERATOR;
}

static bool is_function(const struct statement *statement, const struct declarator *declarator,
                        const struct scope *scope) {
    if (!declarator->name || declarator->after == statement->span.end || !token_is(declarator->after, "(") ||
        token_is(declarator->after->previous, ")") > token_is(declarator->name, "operator"))
        return false;
    if (scope && scope->kind != SCOPE_CLASS)
        return false;
    bool has_body =
        token_is(statement->span.end->previous, "}") && token_among(token_skip(declarator->after), "{ const");
    return has_body || !starts_expression(declarator->after->next, 8);
}

static struct scope *declare_function(struct unit *unit, struct declaration model, const struct declarator *declarator,
                                      struct scope *inner) {
    struct statement *statement = model.statement;
    struct symbol *owner = owning_class(declarator);
    model.kind = owner ? DECLARATION_TYPE : DECLARATION_FUNCTION;
    model.parameters = declarator->after;
    model.has_body = token_is(statement->span.end->previous, "}");
    if (owner && !model.scope)
        declare_as(unit, model, owner);
    else if (declarator->has_type && !span_find(model.specifiers, "friend"))
        declare(unit, model);
    else if (!model.scope)
        VECTOR_PUSH(unit->arena, unit->macro_calls, statement);

    if (owner && members_of(owner)) {
        inner = scope_open(unit->arena, SCOPE_CLASS, inner, statement->span);
        inner->declarations = members_of(owner)->declarations;
        inner->index = members_of(owner)->index;
    }
    struct scope *scope = scope_open(unit->arena, SCOPE_FUNCTION, inner, statement->span);
    scope->head = model.specifiers;
    declare_parameters(unit, token_inside(declarator->after), scope, false);
    return scope;
}

static enum declaration_kind object_kind(const struct declaration *model) {
    if (span_find(model->specifiers, "typedef"))
        return DECLARATION_TYPE;
    if (span_find(model->specifiers, "constexpr"))
        return DECLARATION_CONSTANT;
    bool is_constant = span_find(model->specifiers, "const") && !model->is_indirect &&
                       !span_mentions(model->specifiers, "__device__ __constant__ __managed__") &&
                       !span_is_empty(model->initializer);
    return is_constant ? DECLARATION_CONSTANT : DECLARATION_VARIABLE;
}

static void declare_objects(struct unit *unit, struct declaration model, struct token *start) {
    span_list parts = span_split_expressions(unit->arena, (struct span){start, model.statement->span.end});
    VECTOR_EACH (part, parts) {
        struct declarator declarator;
        if (!declarator_read(*part, true, &declarator) || !declarator.name)
            continue;
        struct token *value = span_find((struct span){declarator.after, part->end}, "= ( { :");
        model.name = declarator.name;
        model.declarator = *part;
        model.initializer = (struct span){value ? value : part->end, part->end};
        if (token_among(value, "= :"))
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): token_among refuses null
            model.initializer.first = value->next;
        model.is_indirect = declarator.is_indirect;
        model.is_array = declarator.after != part->end && token_is(declarator.after, "[");
        model.kind = object_kind(&model);
        struct symbol *owner = model.scope ? NULL : owning_class(&declarator);
        if (owner)
            model.kind = DECLARATION_TYPE;
        declare_as(unit, model, owner ? owner : model.name->symbol);
    }
}

/* The '[' of `auto [first, second] = ...`, or null. */
static struct token *structured_binding(struct span span) {
    struct token *token = span.first;
    bool has_auto = false;
    for (; token != span.end && token_among(token, "const auto static & &&"); token = token->next)
        has_auto |= token_is(token, "auto");
    return has_auto && token != span.end && token_is(token, "[") && token_skip(token) != span.end ? token : NULL;
}

static void declare_bindings(struct unit *unit, struct declaration model, struct span span) {
    struct token *open = structured_binding(span), *value = token_skip(open);
    model.kind = DECLARATION_VARIABLE;
    model.specifiers = (struct span){span.first, open};
    model.declarator = (struct span){open, span.end};
    model.initializer = (struct span){token_is(value, "=") ? value->next : value, span.end};
    SPAN_EACH (name, token_inside(open)) {
        model.name = name;
        if (name->kind == TOKEN_NAME)
            declare(unit, model);
    }
}

static void declare_alias(struct unit *unit, struct declaration model, struct span span) {
    struct token *equals = span_find(span, "=");
    model.kind = DECLARATION_TYPE;
    model.name = (equals ? equals : span.end)->previous;
    /* A local using-declaration only makes visible what namespace scope has already. */
    if (model.name->kind == TOKEN_NAME && !token_is(span.first->next, "namespace") && (equals || !model.scope))
        declare(unit, model);
}

struct declared declare_phrase(struct unit *unit, struct statement *statement, struct scope *scope) {
    struct span span = {declarator_skip_template_heads(statement->span), statement->span.end};
    struct declaration model = {.scope = scope, .statement = statement};
    model.template_head = (struct span){statement->span.first, span.first};
    struct scope *inner = open_template_scope(unit, model.template_head, statement, scope), *members = NULL;
    struct declarator declarator;
    if (scope && token_among(span.first, "assert static_assert") && token_is(span.first->next, "(")) {
        VECTOR_PUSH(unit->arena, scope->assertions, statement);
    } else if (scope && structured_binding(span)) {
        declare_bindings(unit, model, span);
    } else if (token_is(span.first, "using")) {
        declare_alias(unit, model, span);
    } else if (declarator_read(span, false, &declarator) && (declarator.name || declarator.has_type)) {
        members = declare_type(unit, model, &declarator, inner);
        model.name = declarator.name;
        model.specifiers = (struct span){span.first, declarator.start ? declarator.start : declarator.after};
        if (is_function(statement, &declarator, scope))
            inner = declare_function(unit, model, &declarator, inner);
        else if (declarator.name && declarator.has_type)
            declare_objects(unit, model, declarator.start);
    } else if (!scope && !token_is(span.first, "static_assert")) {
        VECTOR_PUSH(unit->arena, unit->macro_calls, statement);
    }
    return (struct declared){inner, members};
}
