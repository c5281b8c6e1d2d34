/* A source's bytes to its tokens. The rules are in grammar/scanner.l. */
#pragma once
#include "base/table.h"
#include "syntax/token.h"

struct symbols {
    struct table table;
    VECTOR(struct symbol *) all;
    struct symbol *single_bytes[256]; /* most tokens are one byte long, and need no hashing */
};

struct symbols *symbols_create(struct arena *arena);
struct symbol *symbols_intern(struct symbols *symbols, const char *text, size_t length);

typedef VECTOR(struct token) token_array;

/* Never fails: a byte that fits no rule is punctuation, and so is a string or comment that does not end.
 * The last token is an end. Nothing is linked yet. */
token_array scan_source(struct symbols *symbols, const struct source *source);

/* A token in a quarter of the room, for as long as their number is unknown. */
struct match {
    struct symbol *symbol;
    unsigned begin;
    unsigned length : 29, kind : 3;
};

/* The scanner's state, and what its actions call. */
struct scan {
    struct symbols *symbols;
    const struct source *source;
    struct arena *scratch;
    VECTOR(struct match) matches;
    size_t begin, end;                 /* of the last match */
    size_t opening_begin, opening_end; /* of what opened the comment or raw string being read */
    bool line_has_token, in_preprocessor_line;
};

void scan_add(struct scan *scan, enum token_kind kind);
void scan_add_unterminated(struct scan *scan);
/* The last match opens a comment or a raw string. If the file ends inside that, it is abandoned. */
void scan_open(struct scan *scan);
void scan_abandon(struct scan *scan);
void scan_add_hash(struct scan *scan);
void scan_end_line(struct scan *scan);
/* Adds the raw string if the last match holds its delimiter. */
bool scan_close_raw_string(struct scan *scan);
void scan_run(struct scan *scan);
