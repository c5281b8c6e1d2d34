/* Collects changes to the user's files, and makes the changed copies. */
#pragma once
#include "base/table.h"
#include "emit/emit.h"

struct edit {
    struct location where;
    const char *text;
    bool stays_on_line;
    size_t sequence;
};

struct emitter {
    struct arena *arena;
    const struct plan *plan;
    const struct emit_options *options;
    bool is_carried; /* every file is copied, and all will lie in one folder */
    VECTOR(struct edit) edits;
    struct table written; /* what several sites ask for, and only one may add */
    size_t note_count;
    struct text prologue; /* what the sites add to it */
    translation files;
};

/* With the directives taken out, and the plan's marks in. */
struct emitter edits_begin(struct arena *arena, const struct plan *plan, const struct emit_options *options);
translation edits_finish(struct emitter *emitter, void (*add_prologue)(const struct emitter *, struct text *out));
/* Null for a file that needs no copy. */
const struct translated_file *edits_find_file(const struct emitter *emitter, const struct source *source);

void edits_add(struct emitter *emitter, struct location where, const char *text, bool stays_on_line);
void edits_add_after(struct emitter *emitter, struct location last, const char *text);
void edits_replace_in_line(struct emitter *emitter, struct location where, const char *replacement);
void edits_replace_launch(struct emitter *emitter, size_t index, const struct text *code);

bool edits_is_first_time(struct emitter *emitter, const char *key);
const char *edits_text_at(const struct emitter *emitter, struct location where);
const char *edits_launch_as_written(const struct emitter *emitter, const struct plan_site *site);
const char *edits_if_enabled(const struct emitter *emitter, const struct plan_site *site, const struct text *code,
                             const char *otherwise);
