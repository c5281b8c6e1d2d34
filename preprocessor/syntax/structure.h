/* The code stream as a tree of statements and bracket groups. The grammar is grammar/structure.y. */
#pragma once
#include "syntax/unit.h"

typedef VECTOR(struct statement *) statement_list;

/* Whatever the bracket, its contents are statements: so are the parts of a `for` and the body of a lambda. */
struct group {
    struct token *open;
    statement_list statements;
};

enum statement_kind {
    STATEMENT_PHRASE,    /* a declaration, a definition, an expression, a label or a block */
    STATEMENT_CONTROL,   /* if, else, a loop and so on, with its body */
    STATEMENT_DIRECTIVE, /* one directive line, with what follows it as its body */
};

struct statement {
    enum statement_kind kind;
    struct span span;        /* without the semicolon; for a control statement, its head only */
    struct token *semicolon; /* of a phrase that has one */
    VECTOR(struct group *) groups;
    struct statement *body;
};

/* Pairs the brackets of the unit's code. Reports an error and returns false if they do not pair. */
bool structure_parse(struct unit *unit, statement_list *statements);

/* What the grammar's actions use. */
struct structure_reader;
struct arena *structure_arena(const struct structure_reader *reader);
struct statement *structure_begin(struct structure_reader *reader, enum statement_kind kind, struct token *first);
struct statement *structure_add_word(struct statement *statement, struct token *word);
struct statement *structure_add_group(struct structure_reader *reader, struct statement *statement,
                                      struct group *group);
struct group *structure_group(struct structure_reader *reader, struct token *open, statement_list statements);
/* `end` is a semicolon, or else the token that follows the statement. `phrase` is null for an empty statement. */
struct statement *structure_end(struct structure_reader *reader, struct statement *phrase, struct token *end);
