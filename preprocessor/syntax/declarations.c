/* Walks the statement tree, building scopes and recording what each statement declares. */
#include "syntax/declarator.h"
#include "syntax/scope.h"

static void walk_statements(struct unit *unit, statement_list statements, struct scope *scope);

static struct scope *open_scope(struct unit *unit, enum scope_kind kind, struct scope *parent, struct span span) {
    struct scope *scope = ARENA_NEW(unit->arena, struct scope);
    *scope = (struct scope){.kind = kind, .parent = parent, .span = span};
    return scope;
}

static void set_scope(struct span span, struct scope *scope) {
    for (struct token *token = span.first; token != span.end; token = token_skip(token)) {
        token->scope = scope;
        if (token_opens(token))
            token->partner->scope = scope;
    }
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
    VECTOR_PUSH(unit->arena, model.scope->declarations, declaration);
    if ((model.kind == DECLARATION_CONSTANT || model.kind == DECLARATION_ENUMERATOR) && model.statement)
        VECTOR_PUSH(unit->arena, symbol->nested_constants, declaration);
    return declaration;
}

static struct declaration *declare(struct unit *unit, struct declaration model) {
    return declare_as(unit, model, model.name->symbol);
}

static void declare_parameters(struct unit *unit, struct span list, struct scope *scope, bool of_template) {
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
    struct scope *scope = open_scope(unit, SCOPE_BLOCK, parent, statement->span);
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
        model.members = open_scope(unit, SCOPE_CLASS, inner, token_inside(body));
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
    return (!scope || scope->kind == SCOPE_CLASS) && !starts_expression(declarator->after->next, 8);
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
        inner = open_scope(unit, SCOPE_CLASS, inner, statement->span);
        inner->declarations = members_of(owner)->declarations;
    }
    struct scope *scope = open_scope(unit, SCOPE_FUNCTION, inner, statement->span);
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

/* The '[' of the lambda whose body these braces are, or null. */
static struct token *lambda_introducer(const struct statement *statement, const struct token *body) {
    for (struct token *token = body->previous; token != statement->span.first->previous; token = token->previous) {
        if (token_among(token, "= , }"))
            break;
        if (token_closes(token))
            token = token->partner;
        if (token_is(token, "["))
            return token->previous->kind == TOKEN_NAME || token_among(token->previous, "] )") ? NULL : token;
    }
    return NULL;
}

static struct scope *open_braces(struct unit *unit, const struct statement *statement, struct token *open,
                                 struct scope *parent) {
    struct token *lambda = lambda_introducer(statement, open);
    struct scope *scope = open_scope(unit, lambda ? SCOPE_FUNCTION : SCOPE_BLOCK, parent, token_inside(open));
    if (lambda) {
        scope->head = (struct span){token_skip(lambda), open};
        struct token *parameters = span_find(scope->head, "(");
        if (parameters)
            declare_parameters(unit, token_inside(parameters), scope, false);
        if (span_mentions(scope->head, "__device__"))
            VECTOR_PUSH(unit->arena, unit->device_lambdas, open);
    }
    return scope;
}

static void walk_expressions(struct unit *unit, statement_list statements, struct scope *scope);

static void walk_groups(struct unit *unit, struct statement *statement, struct scope *scope, struct scope *members) {
    set_scope(statement->span, scope);
    VECTOR_EACH (group, statement->groups) {
        struct token *open = (*group)->open;
        if (members && members->span.first == open->next)
            walk_statements(unit, (*group)->statements, members);
        else if (token_is(open, "{"))
            walk_statements(unit, (*group)->statements, open_braces(unit, statement, open, scope));
        else
            walk_expressions(unit, (*group)->statements, scope);
    }
}

/* Inside parentheses only lambdas declare anything, unless a macro takes whole statements as its argument. */
static void walk_expressions(struct unit *unit, statement_list statements, struct scope *scope) {
    VECTOR_EACH (statement, statements) {
        if ((*statement)->kind == STATEMENT_PHRASE)
            walk_groups(unit, *statement, scope, NULL);
        else
            walk_statements(unit, (statement_list){statement, 1, 1}, scope);
    }
}

static bool walk_namespace(struct unit *unit, struct statement *statement) {
    struct span span = statement->span;
    struct token *keyword = token_is(span.first, "inline") ? span.first->next : span.first;
    bool is_linkage = token_is(keyword, "extern") && keyword->next->kind == TOKEN_LITERAL;
    if (!token_is(keyword, "namespace") && !(is_linkage && token_is(keyword->next->next, "{")))
        return false;
    for (struct token *token = keyword; token != span.end && !token_among(token, "{ ="); token = token_skip(token))
        token->symbol->is_namespace |= token->kind == TOKEN_NAME;
    bool is_named = keyword->next->kind == TOKEN_NAME;
    unit->open_namespaces += is_named;
    VECTOR_EACH (group, statement->groups)
        walk_statements(unit, (*group)->statements, NULL);
    unit->open_namespaces -= is_named;
    return true;
}

static bool chooses_namespace(struct span span) {
    return !span_is_empty(span) && span_find(span, "namespace") && span_find(span, "using =");
}

static void walk_phrase(struct unit *unit, struct statement *statement, struct scope *scope) {
    if (!scope && chooses_namespace(statement->span))
        VECTOR_PUSH(unit->arena, unit->namespace_choices, statement);
    if (span_is_empty(statement->span) || (!scope && walk_namespace(unit, statement)))
        return;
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
    walk_groups(unit, statement, inner, members);
}

static struct scope *walk_control(struct unit *unit, struct statement *statement, struct scope *parent) {
    bool is_loop = token_among(statement->span.first, "for while do");
    struct span whole = {statement->span.first, statement_last_token(statement)->next};
    struct scope *scope = open_scope(unit, is_loop ? SCOPE_LOOP : SCOPE_BLOCK, parent, whole);
    set_scope(statement->span, scope);
    VECTOR_EACH (group, statement->groups) {
        VECTOR_EACH (part, (*group)->statements) {
            /* Only an initialiser tells `for (T *p = q; ...)` from `if (a && b)`. */
            bool may_declare = part == (*group)->statements.items && span_find((*part)->span, "= :");
            (may_declare ? walk_statements : walk_expressions)(unit, (statement_list){part, 1, 1}, scope);
        }
    }
    return scope;
}

static void walk_statements(struct unit *unit, statement_list statements, struct scope *outer) {
    VECTOR_EACH (element, statements) {
        struct scope *scope = outer;
        struct statement *statement = *element;
        for (bool follows_directive = false; statement->body; statement = statement->body) {
            if (statement->kind == STATEMENT_CONTROL)
                scope = walk_control(unit, statement, scope);
            else if (!follows_directive)
                VECTOR_PUSH(unit->arena, unit->sites, statement);
            statement->span.first->scope = scope;
            follows_directive = statement->kind == STATEMENT_DIRECTIVE;
        }
        walk_phrase(unit, statement, scope);
    }
}

/* Preprocessor lines and unparsed branches take the scope of the code that follows them. */
static void fill_scopes(const struct file *file) {
    struct scope *scope = NULL;
    struct token *tokens = file->tokens.items;
    for (size_t index = file->tokens.count; index--;) {
        struct token *token = &tokens[index];
        bool is_line_end = token->kind == TOKEN_END && index + 1 < file->tokens.count;
        if (is_line_end) {
            while (tokens[index].kind != TOKEN_LINE_START && tokens[index].kind != TOKEN_DIRECTIVE)
                index--;
            struct scope *own = tokens[index].kind == TOKEN_DIRECTIVE ? tokens[index].scope : scope;
            for (struct token *part = &tokens[index]; part != token; part++)
                part->scope = own;
        } else if (token->next && !token_is(token, ";")) {
            scope = token->scope;
        } else {
            token->scope = scope;
        }
    }
}

void declarations_collect(struct unit *unit, statement_list statements) {
    walk_statements(unit, statements, NULL);
    VECTOR_EACH (file, unit->files)
        fill_scopes(*file);
}
