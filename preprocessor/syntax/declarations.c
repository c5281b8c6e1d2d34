/* Walks the statement tree, building scopes and handing each statement to declare.c. */
#include "syntax/declare.h"

typedef VECTOR(struct scope *) scope_list;

static void walk_statements(struct unit *unit, statement_list statements, struct scope *scope);

static void set_scope(struct span span, struct scope *scope) {
    for (struct token *token = span.first; token != span.end; token = token_skip(token)) {
        token->scope = scope;
        if (token_opens(token))
            token->partner->scope = scope;
    }
}

/* Tells a lambda's captures from a subscript, an array's bound and an attribute. */
static bool opens_captures(const struct statement *statement, const struct token *open) {
    const struct token *before = open->previous;
    if (token_is(open->next, "["))
        return false;
    return open == statement->span.first || token_is(before, "return") ||
           (before->kind == TOKEN_PUNCTUATION && !token_among(before, "] )"));
}

/* The '[' of the lambda whose body these braces are, or null. */
static struct token *lambda_introducer(const struct statement *statement, const struct token *body) {
    long angles = 0; /* a comma inside them is part of a return type */
    for (struct token *token = body->previous; token != statement->span.first->previous; token = token->previous) {
        angles += token_is(token, ">") - token_is(token, "<");
        if (token_is(token, "=") || token_is(token, "}") || (angles <= 0 && token_is(token, ",")))
            break;
        if (token_closes(token))
            token = token->partner;
        if (token_is(token, "["))
            return opens_captures(statement, token) ? token : NULL;
    }
    return NULL;
}

static struct scope *open_lambda(struct unit *unit, struct token *captures, struct token *open, struct scope *parent) {
    struct scope *scope = scope_open(unit->arena, SCOPE_FUNCTION, parent, token_inside(open));
    scope->head = (struct span){token_skip(captures), open};
    struct token *parameters = span_find(scope->head, "(");
    if (parameters) {
        declare_parameters(unit, token_inside(parameters), scope, false);
        set_scope(token_inside(parameters), scope);
    }
    if (span_mentions(scope->head, "__device__"))
        VECTOR_PUSH(unit->arena, unit->device_lambdas, open);
    return scope;
}

/* Outside functions, `... (...) {` is one even where a macro hides its name, as in `TEST(suite, name) {`. */
static bool is_unnamed_function_body(const struct statement *statement, const struct token *open,
                                     const struct scope *scope) {
    if (!token_is(open->previous, ")") || open->partner->next != statement->span.end)
        return false;
    if (scope && scope->span.first == statement->span.first && scope->kind == SCOPE_BLOCK)
        scope = scope->parent;
    return (!scope || scope->kind == SCOPE_CLASS) && !span_find(statement->span, "enum");
}

static struct scope *open_braces(struct unit *unit, const struct statement *statement, struct token *open,
                                 struct scope *parent) {
    struct token *captures = lambda_introducer(statement, open);
    if (captures)
        return open_lambda(unit, captures, open, parent);
    if (is_unnamed_function_body(statement, open, parent)) {
        parent = scope_open(unit->arena, SCOPE_FUNCTION, parent, statement->span);
        parent->head = (struct span){statement->span.first, open};
        declare_parameters(unit, token_inside(open->previous->partner), parent, false);
    }
    return scope_open(unit->arena, SCOPE_BLOCK, parent, token_inside(open));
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

/* An alias of a library's namespace, such as `cg`, holds none of the user's names. */
static bool walk_namespace_alias(struct span span) {
    if (!token_is(span.first, "namespace") || !token_is(span.first->next->next, "="))
        return false;
    span.first->next->symbol->is_namespace |= span.end->previous->symbol->is_namespace;
    return true;
}

static bool walk_namespace(struct unit *unit, struct statement *statement) {
    struct span span = statement->span;
    struct token *keyword = token_is(span.first, "inline") ? span.first->next : span.first;
    bool is_linkage = token_is(keyword, "extern") && keyword->next->kind == TOKEN_LITERAL;
    if (!token_is(keyword, "namespace") && !(is_linkage && token_is(keyword->next->next, "{")))
        return false;
    struct token *open = span_find(span, "{");
    for (struct token *token = keyword; token != (open ?: span.end); token = token_skip(token))
        token->symbol->is_namespace |= token->kind == TOKEN_NAME;
    if (open && !is_linkage)
        VECTOR_PUSH(unit->arena, unit->namespace_heads, {keyword->next, open});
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

/* Returns the innermost scope of the statement's own tokens. */
static struct scope *walk_phrase(struct unit *unit, struct statement *statement, struct scope *scope) {
    if (!scope && chooses_namespace(statement->span))
        VECTOR_PUSH(unit->arena, unit->namespace_choices, statement);
    if (span_is_empty(statement->span) || walk_namespace_alias(statement->span)) {
        set_scope(statement->span, scope);
        return scope;
    }
    if (!scope && walk_namespace(unit, statement))
        return scope;
    struct declared declared = declare_phrase(unit, statement, scope);
    walk_groups(unit, statement, declared.inner, declared.members);
    return declared.inner;
}

static struct scope *walk_control(struct unit *unit, struct statement *statement, struct scope *parent,
                                  struct token *end) {
    bool is_loop = token_among(statement->span.first, "for while do");
    struct scope *scope =
        scope_open(unit->arena, is_loop ? SCOPE_LOOP : SCOPE_BLOCK, parent, (struct span){statement->span.first, end});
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

/* In the tree, an `else`, a `catch` and the `while` of a `do` are statements of their own, after the whole statement
 * that they continue. `heads` are the scopes of that one's control keywords, outermost first. Returns the scope that
 * the statement is really in, and leaves in `heads` those that are still open. */
static struct scope *resume_heads(scope_list *heads, const struct token *keyword, struct token *end,
                                  struct scope *outer) {
    const char *partners = token_is(keyword, "else")    ? "if"
                           : token_is(keyword, "while") ? "do"
                           : token_is(keyword, "catch") ? "try catch"
                                                        : "";
    while (heads->count && !token_among(heads->items[heads->count - 1]->span.first, partners))
        heads->count--;
    if (!heads->count)
        return outer;
    VECTOR_EACH (head, *heads)
        (*head)->span.end = end;
    struct scope *partner = heads->items[--heads->count];
    /* Passing over what declares nothing keeps a long chain of `else if` from nesting. */
    return token_is(keyword, "else") && partner->declarations.count ? partner : partner->parent;
}

static void walk_statements(struct unit *unit, statement_list statements, struct scope *outer) {
    scope_list heads = {0};
    struct scope *last = outer;
    VECTOR_EACH (element, statements) {
        struct statement *statement = *element;
        struct token *end = statement_last_token(statement)->next;
        struct scope *scope = resume_heads(&heads, statement->span.first, end, outer);
        /* As in `int main() try {`. */
        if (token_is(statement->span.first, "try") && last && last->kind == SCOPE_FUNCTION &&
            last->span.end == statement->span.first)
            scope = last;
        for (; statement->body; statement = statement->body) {
            if (statement->kind == STATEMENT_CONTROL && !token_is(statement->span.first, "else")) {
                scope = walk_control(unit, statement, scope, end);
                VECTOR_PUSH(unit->arena, heads, scope);
            }
            statement->span.first->scope = scope;
        }
        last = walk_phrase(unit, statement, scope);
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
