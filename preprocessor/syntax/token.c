#include "syntax/token.h"

/* Bounds the search for a '>', which would make a long run of comparisons quadratic. */
enum { LONGEST_TEMPLATE_ARGUMENTS = 512 };

bool token_among(const struct token *token, const char *words) {
    return token && token->kind != TOKEN_LITERAL && string_among(token->symbol->text, words);
}

bool token_brackets_match(const struct token *open, const struct token *close) {
    return strchr("()[]{}", open->symbol->text[0])[1] == close->symbol->text[0];
}

bool token_is_spelt_like_macro(const struct token *token) {
    return token->kind == TOKEN_NAME && !strpbrk(token->symbol->text, "abcdefghijklmnopqrstuvwxyz");
}

bool token_begins_chevrons(const struct token *token) {
    return token_is(token, "<<<") || (token_is(token, "<<") && token_is(token->next, "<"));
}

bool token_is_below(const struct token *token, const struct token *earlier) {
    const struct source *source = token->where.source;
    return source != earlier->where.source ||
           source_line(source, token->where.begin) > source_line(source, earlier->where.begin);
}

const char *token_unterminated_kind(const struct token *token) {
    char opening = *strpbrk(token->symbol->text, "/\"'");
    return opening == '/' ? "comment" : opening == '"' ? "string" : "character literal";
}

struct token *token_skip_angles(const struct token *open, const struct token *end) {
    size_t depth = 1, steps = 0;
    for (struct token *token = open->next; token != end && steps++ < LONGEST_TEMPLATE_ARGUMENTS;
         token = token_skip(token)) {
        if (token->kind == TOKEN_END || token_closes(token) || token_is(token, ";"))
            break;
        if (token_is(token, "<") && token->previous->kind <= TOKEN_KEYWORD)
            depth++;
        if (token_is(token, ">") && --depth == 0)
            return token->next;
    }
    return NULL;
}

struct token *token_skip_operand(const struct token *token, const struct token *end) {
    if (token_is(token, "<") && token->previous->kind <= TOKEN_KEYWORD) {
        struct token *after = token_skip_angles(token, end);
        if (after && (token->previous->symbol->is_template || after == end || token_among(after, "( { :: , )")))
            return after;
    }
    return token_skip(token);
}

struct span token_inside(const struct token *open) {
    return (struct span){open->next, open->partner};
}

struct span token_with_qualifiers(struct token *name) {
    struct token *first = name;
    while (token_is(first->previous, "::") && first->previous->previous->kind == TOKEN_NAME)
        first = first->previous->previous;
    return (struct span){first, name->next};
}

bool span_is_empty(struct span span) {
    return span.first == span.end;
}

bool span_is_single(struct span span) {
    return !span_is_empty(span) && span.first->next == span.end;
}

struct location span_location(struct span span) {
    struct location where = span.first->where;
    if (span.end->previous->where.source == where.source)
        where.end = span.end->previous->where.end;
    return where;
}

struct token *span_find(struct span span, const char *words) {
    for (struct token *token = span.first; token != span.end; token = token_skip(token))
        if (token_among(token, words))
            return token;
    return NULL;
}

static struct token *skip_type(const struct token *token, const struct token *end) {
    struct token *after = token_is(token, "<") ? token_skip_angles(token, end) : NULL;
    return after ? after : token_skip(token);
}

static span_list split(struct arena *arena, struct span span,
                       struct token *(*skip)(const struct token *, const struct token *)) {
    span_list parts = {0};
    struct token *first = span.first;
    for (struct token *token = first; token != span.end; token = skip(token, span.end)) {
        if (token_is(token, ",")) {
            VECTOR_PUSH(arena, parts, {first, token});
            first = token->next;
        }
    }
    if (!span_is_empty(span))
        VECTOR_PUSH(arena, parts, {first, span.end});
    return parts;
}

span_list span_split_expressions(struct arena *arena, struct span span) {
    return split(arena, span, token_skip_operand);
}

span_list span_split_types(struct arena *arena, struct span span) {
    return split(arena, span, skip_type);
}

const char *span_text(struct arena *arena, struct span span) {
    struct text text = {.arena = arena};
    SPAN_EACH (token, span) {
        if (token != span.first && token->previous->where.end != token->where.begin)
            text_add(&text, " ");
        text_add(&text, token->symbol->text);
    }
    return text_string(&text);
}
