/* A translation unit: a source file and the user's headers that it includes, unpreprocessed.
 *
 * Conditions are not evaluated, since they may test a param or __CUDA_ARCH__. Every branch is read, except those that
 * are plainly dead (#if 0) and the alternatives to a branch that leaves a bracket open. */
#pragma once
#include "base/diagnostics.h"
#include "syntax/scan.h"

enum { DEEPEST_NESTING = 256 };

struct unit_options {
    string_list include_folders, system_folders;
    string_list forced_includes;
    const char *definitions; /* the command line's macros, as #define and #undef lines */
};

struct file {
    struct source *source;
    token_array tokens;
};

struct inclusion {
    struct file *from, *file;
    struct location name; /* with its quotes or angle brackets */
};

struct conditional {
    struct branch *parent;
    VECTOR(struct branch *) branches;
    struct token *last_line; /* the '#' of #endif */
    long depth;              /* of brackets, at its start */
    bool is_settled;         /* a branch so far is always taken */
};

struct branch {
    struct conditional *conditional;
    struct token *line; /* the '#' of #if, #elif or #else */
    bool is_dead, is_unparsed;
};

/* A #define or an #undef. */
struct macro {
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
    struct span code;
    string_list system_folders, unfound_includes;
    size_t directive_count;
    bool has_computed_include; /* one that names no file in plain text */

    /* Filled by later passes. */
    size_t open_namespaces;
    VECTOR(struct statement *) sites;             /* the first directive of each */
    VECTOR(struct declaration *) globals;         /* every declaration at namespace scope */
    VECTOR(struct statement *) macro_calls;       /* statements at namespace scope that declare nothing visible */
    VECTOR(struct statement *) namespace_choices; /* using-directives and namespace aliases, at namespace scope */
    VECTOR(struct token *) device_lambdas;        /* the '{' of each */
};

struct unit *unit_load(struct arena *arena, struct diagnostics *diagnostics, struct source *source,
                       const struct unit_options *options);

/* What follows the keyword of a preprocessor line. */
struct span line_operands(struct token *line);
/* True also when both are the same. Null is the whole unit. */
bool branch_encloses(const struct branch *outer, const struct branch *inner);
/* Whether one of `words` is in the span, or in a macro that it uses. */
bool span_mentions(struct span span, const char *words);
