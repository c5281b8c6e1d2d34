/* A plan to the text of the translated files: the user's own, with edits. */
#pragma once
#include "base/text.h"
#include "plan/plan.h"

/* How a program is to call nvcc for a recipe's variants. */
struct emit_compiler {
    const char *nvcc, *architectures;
    string_list flags;
    const char *lean_header; /* the text of lean.cuh; null for no lean source */
};

struct emit_options {
    const char *prefix;    /* of the installed tree */
    const char *folder;    /* where the translated files will be */
    const char *directory; /* the working directory, for the user's relative paths */
    bool tags_variants;    /* see render_tag */
    struct emit_compiler compiler;
};

struct translated_file {
    const struct source *source;
    const char *path;
    struct text text;
};
typedef VECTOR(struct translated_file) translation;

/* The main file comes first. A header is there only if it, or one that it includes, needs an edit. */
translation emit_translation(struct arena *arena, const struct plan *plan, const struct emit_options *options);
