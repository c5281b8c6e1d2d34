#include "syntax/declarator.h"

#include "syntax/unit.h"

static const char type_keywords[] = "_Bool __int128 auto bool char char16_t char32_t double float int long short "
                                    "signed unsigned void wchar_t";
static const char attribute_keywords[] = "__align__ __attribute__ __cluster_dims__ __declspec __launch_bounds__ "
                                         "__maxnreg__ alignas";
static const char expression_keywords[] =
    "__asm__ alignof asm break case const_cast continue default delete dynamic_cast false goto namespace new nullptr "
    "private protected public reinterpret_cast return sizeof static_assert static_cast this throw true typeid using";

struct token *declarator_skip_template_heads(struct span span) {
    struct token *token = span.first;
    while (token != span.end && token_is(token, "template") && token_is(token->next, "<") &&
           token_skip_angles(token->next, span.end))
        token = token_skip_angles(token->next, span.end);
    return token;
}

static bool is_function_macro(const struct token *token) {
    const struct macro *macro = macro_at(token->symbol, token);
    return macro && macro->takes_arguments;
}

/* A library's macro, as in `void LAUNCH_BOUNDS(256) scale(...)`: more of a declaration follows than would a function.
 */
static bool is_unseen_attribute(const struct token *token, const struct token *end) {
    const struct token *after = token_skip(token->next);
    if (after == end || !(token_is_spelt_like_macro(token) || token_is(token, "requires")))
        return false;
    if (after->kind == TOKEN_NAME)
        return !token_is_spelt_like_macro(after) && !token_among(after, "override final requires");
    return token_among(after, type_keywords) ||
           token_among(after, "__global__ __device__ __host__ __shared__ static inline");
}

/* The token after an attribute, or after a macro call that may be one; the same token if there is none. */
static struct token *skip_attribute(struct token *token, const struct token *end) {
    if (token_is(token, "[") && token_is(token->next, "["))
        return token_skip(token);
    if (token->next != end && token_is(token->next, "(") &&
        (is_function_macro(token) || token_among(token, attribute_keywords) || is_unseen_attribute(token, end)))
        return token_skip(token->next);
    return token;
}

/* As in `class EXPORTED matrix {`, which has the form of the variable in `struct point origin{`. */
static bool is_class_attribute(const struct token *token, const struct token *end) {
    const struct token *name = token->next;
    return (token_is_spelt_like_macro(token) || macro_at(token->symbol, token)) && name != end &&
           name->kind == TOKEN_NAME && !token_is(name, "final") && name->next != end &&
           token_among(name->next, "{ : < final");
}

/* Reads `struct name : bases { ... }`, or as much of that as is there. */
static struct token *read_elaborated_type(struct token *key, struct token *end, struct declarator *declarator) {
    struct token *token = key->next, *name = NULL;
    declarator->is_enumeration = token_is(key, "enum");
    declarator->has_type = true;
    if (token != end && token_among(token, "class struct"))
        token = token->next;
    while (token != end && skip_attribute(token, end) != token)
        token = skip_attribute(token, end);
    while (token != end && is_class_attribute(token, end))
        token = token->next;
    while (token != end && (token_is(token, "::") || token_is(token, "final") ||
                            (token->kind == TOKEN_NAME && (!name || token_is(token->previous, "::"))))) {
        name = token->kind == TOKEN_NAME && !token_is(token, "final") ? token : name;
        token = token->next;
        if (token != end && token_is(token, "<") && token_skip_angles(token, end))
            token = token_skip_angles(token, end);
    }
    bool may_define = token != end && token_among(token, ": {");
    declarator->type_body = may_define ? span_find((struct span){token, end}, "{") : NULL;
    if (declarator->type_body || token == end)
        declarator->type_name = name;
    return declarator->type_body ? token_skip(declarator->type_body) : token;
}

/* What seemed to be the name is followed by more of a declaration, so it was a type. */
static void take_name_as_type(struct declarator *declarator) {
    declarator->has_type |= declarator->name != NULL;
    declarator->name = NULL;
    if (!declarator->is_indirect)
        declarator->start = NULL;
}

static void read_name(struct token *token, struct declarator *declarator) {
    bool continues = token_is(token->previous, "~") || (token_is(token->previous, "::") && declarator->name);
    if (!continues)
        take_name_as_type(declarator);
    declarator->name = token;
    if (!declarator->start)
        declarator->start = token;
}

static void read_indirection(struct token *token, struct declarator *declarator) {
    take_name_as_type(declarator);
    if (!declarator->start)
        declarator->start = token;
    declarator->is_indirect = true;
}

static bool is_calling_convention(const struct token *token) {
    const struct macro *macro = macro_at(token->symbol, token);
    return macro && (span_is_empty(macro->body) || string_starts_with(macro->body.first->symbol->text, "__"));
}

/* As in `float (*rows)[4]`, `void (*callback)(int)` and `void (CALLBACK *callback)(int)`. */
static bool is_wrapped_name(const struct token *open, const struct token *end) {
    if (!token_is(open, "(") || token_skip(open) == end || !token_among(token_skip(open), "( ["))
        return false;
    return token_among(is_calling_convention(open->next) ? open->next->next : open->next, "* &");
}

static void read_wrapped_name(struct token *open, struct declarator *declarator) {
    read_indirection(open, declarator);
    declarator->after = open->partner;
    if (open->partner->previous->kind == TOKEN_NAME) {
        declarator->name = open->partner->previous;
        declarator->after = token_skip(open);
    }
}

static void read_operator(struct token *token, struct token *end, struct declarator *declarator) {
    read_name(token, declarator);
    struct token *first = token_is(token->next, "(") ? token_skip(token->next) : token->next;
    struct token *open = span_find((struct span){first, end}, "(");
    declarator->after = open ? open : end;
}

/* Returns the next token to read, or null if the span is no declaration. */
static struct token *read_keyword(struct token *token, struct token *end, struct declarator *declarator) {
    if (token_among(token, expression_keywords))
        return NULL;
    if (token_among(token, "struct class union enum"))
        return read_elaborated_type(token, end, declarator);
    take_name_as_type(declarator);
    if (token_among(token, "decltype __typeof__") && token->next != end) {
        declarator->has_type = true;
        return token_skip(token->next);
    }
    declarator->has_type |= token_among(token, type_keywords);
    return token->next;
}

static struct token *read_part(struct token *token, struct token *end, struct declarator *declarator) {
    struct token *after = skip_attribute(token, end);
    /* One branch of a conditional may define a function, and another a macro of the same name. */
    bool is_definition =
        declarator->has_type && token->kind == TOKEN_NAME && after != end && token_is(after, "{") && !declarator->name;
    if (after != token && !is_definition)
        return after;
    if (token->kind == TOKEN_KEYWORD)
        return read_keyword(token, end, declarator);
    if (token_is(token, "<"))
        return declarator->name ? token_skip_angles(token, end) : NULL;
    if (token->kind == TOKEN_NAME)
        read_name(token, declarator);
    else if (token_among(token, "* & &&"))
        read_indirection(token, declarator);
    else if (!token_among(token, ":: ~ ...") && !token_is(token->previous, "extern"))
        return NULL;
    return token->next;
}

bool declarator_read(struct span span, bool has_type, struct declarator *declarator) {
    *declarator = (struct declarator){.has_type = has_type};
    for (struct token *token = span.first; !declarator->after;) {
        if (token != span.end && is_wrapped_name(token, span.end))
            read_wrapped_name(token, declarator);
        else if (token == span.end || (token_among(token, "( [ { = : ,") && skip_attribute(token, span.end) == token))
            declarator->after = token;
        else if (token_is(token, "operator") && token->next != span.end)
            read_operator(token, span.end, declarator);
        else if (!(token = read_part(token, span.end, declarator)))
            return false;
    }
    return true;
}
