/* Tokens, and runs of them.
 *
 * A file's tokens lie in one array, preprocessor lines included. They are also linked: code tokens into one stream
 * for the whole translation unit, and the tokens of each preprocessor line among themselves. */
#pragma once
#include "base/source.h"
#include "base/text.h"
#include <string.h>

enum token_kind {
    TOKEN_NAME,
    TOKEN_KEYWORD,
    TOKEN_NUMBER,
    TOKEN_LITERAL, /* a string or a character */
    TOKEN_PUNCTUATION,
    TOKEN_LINE_START, /* the '#' of a preprocessor line */
    TOKEN_DIRECTIVE,  /* the '#' of a gputune directive, which stands for it in the code stream */
    TOKEN_END,        /* of a preprocessor line or of a file */
};

/* One spelling, with all that the translation unit declares under it. */
struct symbol {
    const char *text;
    bool is_keyword, is_namespace, is_template;
    bool is_in_condition; /* of an #if or the like */
    bool is_unterminated; /* a string or a character without its closing quote, or the start of an endless comment */
    size_t use_count;
    VECTOR(struct macro *) macros;
    VECTOR(struct declaration *) globals;          /* at namespace scope, in whatever namespace */
    VECTOR(struct declaration *) nested_constants; /* inside functions and classes, by position */
};

struct token {
    enum token_kind kind;
    unsigned order; /* grows through the translation unit */
    struct symbol *symbol;
    struct location where;
    struct token *previous, *next;
    struct token *partner; /* the matching bracket; for a '#', the end of its line */
    struct branch *branch; /* the innermost #if branch */
    struct scope *scope;
};

/* Linked tokens from `first` up to, and without, `end`. */
struct span {
    struct token *first, *end;
};
typedef VECTOR(struct span) span_list;

#define SPAN_EACH(element, span)                                                                                       \
    for (struct token * (element) = (span).first; (element) != (span).end; (element) = (element)->next)

/* These run several times for each token of the unit, so they are inline. */
static inline bool token_is(const struct token *token, const char *text) {
    return token && token->symbol->text[0] == text[0] && strcmp(token->symbol->text, text) == 0;
}

static inline bool token_opens(const struct token *token) {
    char first = token->symbol->text[0];
    return first == '(' || first == '[' || first == '{';
}

static inline bool token_closes(const struct token *token) {
    char first = token->symbol->text[0];
    return first == ')' || first == ']' || first == '}';
}

/* The token after this one, or after the bracket group that it opens. */
static inline struct token *token_skip(const struct token *token) {
    return token->partner && token_opens(token) ? token->partner->next : token->next;
}

/* `words` is a list separated by single spaces. */
bool token_among(const struct token *token, const char *words);
bool token_brackets_match(const struct token *open, const struct token *close);
bool token_is_spelt_like_macro(const struct token *token);
/* Some editors reformat a launch's chevrons as `<< <` and `>> >`, which nvcc accepts. */
bool token_begins_chevrons(const struct token *token);
/* Whether a line ends between the two, with or without a backslash. */
bool token_is_below(const struct token *token, const struct token *earlier);
/* "string", "comment" and so on, for a token whose symbol is unterminated. */
const char *token_unterminated_kind(const struct token *token);
/* The token after the '>' that closes this '<', or null if it cannot be a template's argument list. */
struct token *token_skip_angles(const struct token *open, const struct token *end);
/* As token_skip, in an expression: also passes what looks like template arguments. */
struct token *token_skip_operand(const struct token *token, const struct token *end);
/* What stands between this bracket and its partner. */
struct span token_inside(const struct token *open);
/* The name with any `a::b::` before it. */
struct span token_with_qualifiers(struct token *name);

bool span_is_empty(struct span span);
bool span_is_single(struct span span);
/* The span must not be empty. */
struct location span_location(struct span span);
/* The first of `words` outside brackets, or null. */
struct token *span_find(struct span span, const char *words);
/* Splits at commas. In a list of types every '<' opens a template's arguments; in expressions few do. */
span_list span_split_expressions(struct arena *arena, struct span span);
span_list span_split_types(struct arena *arena, struct span span);
/* The tokens on one line, without comments. */
const char *span_text(struct arena *arena, struct span span);
