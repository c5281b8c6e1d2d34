/* Recognises a declaration by its form alone: some type, then a name. `a * b` passes as one, which is harmless. */
#pragma once
#include "syntax/token.h"

struct declarator {
    struct token *name;      /* null if there is none */
    struct token *start;     /* where the specifiers end: a '*', a '&' or the name's qualifier */
    struct token *after;     /* the first token past the name: '(', '[', '=', '{', ':', ',' or the span's end */
    struct token *type_name; /* of a class or enumeration that the specifiers define or announce */
    struct token *type_body; /* its '{' */
    bool has_type;           /* false for a constructor, a call or a plain expression */
    bool is_enumeration, is_indirect; /* a pointer or a reference */
};

/* Reads up to the first declared name. `has_type` says that the specifiers came earlier, as after a comma.
 * False if the span cannot be a declaration. */
bool declarator_read(struct span span, bool has_type, struct declarator *declarator);

/* The token after any leading `template <...>`. */
struct token *declarator_skip_template_heads(struct span span);
