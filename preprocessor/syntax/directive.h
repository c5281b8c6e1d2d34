/* A directive's clauses, as spans of its tokens. grammar/directive.y reads their form; clauses.c checks it. */
#pragma once
#include "syntax/structure.h"

/* `label: value`, `value..last` or `value..last by step`. Parts that are absent are empty. */
struct argument {
    struct span label, value, last, step;
};
typedef VECTOR(struct argument) argument_list;

struct param_clause {
    struct token *name;
    argument_list values;
};

/* `pointer[first:count]`, or the pointer alone. */
struct section {
    bool is_scratch;
    struct span pointer, first, count;
};

/* A bound below zero was not given. */
struct tolerance {
    bool is_exact;
    double absolute, relative;
};

enum geometry { GEOMETRY_GRID, GEOMETRY_BLOCK, GEOMETRY_SHARED, GEOMETRY_COUNT };

/* What only a test directive has. Each argument's label begins with a name; an array's value may be empty. */
struct test_clauses {
    struct token *word; /* `test`; null in any other directive */
    struct token *first_clause;
    VECTOR(struct param_clause) sizes;
    argument_list arrays, values, expectations;
};

struct directive {
    VECTOR(struct token *) lines;
    VECTOR(struct param_clause) params;
    span_list requirements, keys;
    struct span overrides[GEOMETRY_COUNT];
    VECTOR(struct section) sections;
    struct span reference, metric, name;
    struct tolerance tolerance;
    struct token *unroll_clause;
    argument_list unroll_counts;
    struct test_clauses test;
    span_list tuning_clauses; /* whole, as written: those that a test hands on to the launch that it tunes */
    struct statement *site;
};

/* Reads consecutive directive lines as one directive. Null after an error. */
struct directive *directive_parse(struct unit *unit, struct statement *first_line);
/* What an error about the directive as a whole points at. */
struct location directive_location(const struct directive *directive);
/* One of its lines, from the '#' to the end. */
struct location directive_line_location(const struct token *line);

/* What the grammar's actions use. */
struct directive_reader;
struct arena *directive_arena(const struct directive_reader *reader);
void directive_add_clause(struct directive_reader *reader, struct token *name, argument_list arguments);
void directive_mark_test(struct directive_reader *reader, struct token *word);
void directive_complain(struct directive_reader *reader, struct location where, const char *message);
