/* A translation unit: a source file and the user's headers that it includes, unpreprocessed.
 *
 * Conditions are not evaluated, since they may test a param or __CUDA_ARCH__. Every branch is read, except those that
 * are plainly dead (#if 0) and those whose brackets would not pair with the rest (see branches.c). */
#pragma once
#include "base/diagnostics.h"
#include "syntax/scan.h"

enum { DEEPEST_NESTING = 256 };

struct unit_options {
    string_list include_folders, system_folders;
    string_list forced_includes;
    const char *definitions; /* the command line's macros, as #define and #undef lines */
    bool follows_guesses;    /* only the branches that nvcc's host pass seems to take are read; see condition.h */
    /* Unless null, all the headers that there are, from path to `struct source`. No file is then opened. */
    const struct table *headers;
};

struct file {
    struct source *source;
    token_array tokens;
};

struct inclusion {
    struct file *from, *file;
    struct location name; /* with its quotes or angle brackets */
};

struct forced_include {
    const char *name;
    struct file *file; /* null for a system header */
};

struct conditional {
    struct branch *parent;
    VECTOR(struct branch *) branches;
    struct token *last_line; /* the '#' of #endif */
    bool is_settled;         /* a branch so far is always taken */
};

struct branch {
    struct conditional *conditional;
    struct token *line;               /* the '#' of #if, #elif or #else */
    unsigned last_order;              /* of the tokens in it */
    long own_surplus, nested_surplus; /* of opening brackets: outside the conditionals in it, and inside them */
    bool is_dead, is_unparsed;
    bool is_guessed; /* to be the one taken; set only where brackets or the options call for a guess */
};

/* A #define or an #undef. */
struct macro {
    struct unit *unit;
    struct token *line, *name;
    struct span parameters, body;
    bool is_undefinition, takes_arguments;
};

struct unit {
    struct arena *arena;
    struct diagnostics *diagnostics;
    struct symbols *symbols;
    struct file *main, *command_line;
    VECTOR(struct file *) files;
    VECTOR(struct inclusion) inclusions;
    VECTOR(struct forced_include) forced_includes;
    VECTOR(struct conditional *) conditionals; /* in the order of their first lines */
    struct span code;
    long own_surplus; /* of opening brackets outside all conditionals */
    string_list system_folders, unfound_includes;
    size_t directive_count;
    VECTOR(struct token *) renumberings; /* the '#' of each #line */
    bool has_computed_include;           /* one that names no file in plain text */
    struct table word_lists, mentions;   /* what span_mentions has found out */

    /* Filled by later passes. */
    size_t open_namespaces;
    VECTOR(struct declaration *) globals;         /* every declaration at namespace scope */
    VECTOR(struct statement *) macro_calls;       /* statements at namespace scope that declare nothing visible */
    VECTOR(struct statement *) namespace_choices; /* using-directives and namespace aliases, at namespace scope */
    span_list namespace_heads;                    /* between `namespace` and its '{', in the order of the text */
    VECTOR(const struct directive *) tests;       /* each stands above a kernel */
    VECTOR(struct token *) device_lambdas;        /* the '{' of each */
};

struct unit *unit_load(struct arena *arena, struct diagnostics *diagnostics, struct source *source,
                       const struct unit_options *options);

/* What follows the keyword of a preprocessor line. */
struct span line_operands(struct token *line);
/* True also when both are the same. Null is the whole unit. */
bool branch_encloses(const struct branch *outer, const struct branch *inner);
/* How many of the symbol's #define and #undef lines come before `place`. */
size_t macros_before(const struct symbol *symbol, const struct token *place);
/* The last of those, in whatever branch, if it is a definition; or else null. */
const struct macro *macro_at(const struct symbol *symbol, const struct token *place);
/* Whether one of `words` is in the span, or in a macro that it uses, directly or not. */
bool span_mentions(struct span span, const char *words);
