#include "emit/edits.h"

#include "base/files.h"
#include "emit/render.h"
#include <stdlib.h>
#include <string.h>

void edits_add(struct emitter *emitter, struct location where, const char *text, bool stays_on_line) {
    VECTOR_PUSH(emitter->arena, emitter->edits, {where, text, stays_on_line, emitter->edits.count});
}

bool edits_is_first_time(struct emitter *emitter, const char *key) {
    void **slot = table_slot(&emitter->written, key, strlen(key));
    bool is_first = !*slot;
    *slot = emitter;
    return is_first;
}

const char *edits_text_at(const struct emitter *emitter, struct location where) {
    return arena_copy_text(emitter->arena, where.source->text + where.begin, where.end - where.begin);
}

/* With the line breaks of what it replaces, so that no line needs to be marked. */
void edits_replace_in_line(struct emitter *emitter, struct location where, const char *replacement) {
    struct text text = {.arena = emitter->arena};
    text_add(&text, replacement);
    for (size_t line = source_line(where.source, where.begin); line < source_line(where.source, where.end); line++)
        text_add(&text, "\n");
    edits_add(emitter, where, text_string(&text), true);
}

const char *edits_if_enabled(const struct emitter *emitter, const struct plan_site *site, const struct text *code,
                             const char *otherwise) {
    if (!site->enabling_macro)
        return text_string(code);
    return arena_format(emitter->arena, "#ifdef %s\n%s\n#else\n%s\n#endif", site->enabling_macro, text_string(code),
                        otherwise);
}

/* An edit that replaces the last token comes before whatever else is added after it. */
void edits_add_after(struct emitter *emitter, struct location last, const char *text) {
    struct text code = {.arena = emitter->arena};
    render_position(&code, last, NULL, false);
    text_format(&code, "%s\n%s", edits_text_at(emitter, last), text);
    edits_add(emitter, last, text_string(&code), false);
}

const char *edits_launch_as_written(const struct emitter *emitter, const struct plan_site *site) {
    struct text written = {.arena = emitter->arena};
    render_position(&written, site->statement, NULL, false);
    text_format(&written, "%s%s", edits_text_at(emitter, site->statement), site->holder ? ";" : "");
    return text_string(&written);
}

void edits_replace_launch(struct emitter *emitter, size_t index, const struct text *code) {
    const struct plan_site *site = &emitter->plan->sites.items[index];
    const struct plan_holder *holder = site->holder;
    const char *statement = edits_if_enabled(emitter, site, code, edits_launch_as_written(emitter, site));
    if (!holder) {
        edits_add(emitter, site->statement, statement, false);
        return;
    }
    bool opens = holder->needs_braces &&
                 edits_is_first_time(emitter, arena_format(emitter->arena, "%p %zu", (const void *)holder->first.source,
                                                           holder->first.begin));
    edits_add(
        emitter, holder->first,
        arena_format(emitter->arena, "%s auto gputune_launch%zu = [&] {\n%s\n};", opens ? "{" : "", index, statement),
        false);
    edits_replace_in_line(emitter, site->statement, arena_format(emitter->arena, "gputune_launch%zu()", index));
    if (opens)
        edits_add_after(emitter, holder->last, "}");
}

const struct translated_file *edits_find_file(const struct emitter *emitter, const struct source *source) {
    VECTOR_EACH (file, emitter->files)
        if (file->source == source)
            return file;
    return NULL;
}

/* A copy for the build has a folder of its own and keeps its name, from which nvcc derives those of its outputs. */
static void add_file(struct emitter *emitter, const struct source *source) {
    if (edits_find_file(emitter, source))
        return;
    size_t number = emitter->files.count;
    const char *path = emitter->is_carried ? arena_format(emitter->arena, "%zu.%s", number, number ? "h" : "cu")
                                           : arena_format(emitter->arena, "%s/%zu/%s", emitter->options->folder, number,
                                                          path_name(source->path));
    VECTOR_PUSH(emitter->arena, emitter->files, {source, path, {.arena = emitter->arena}});
    VECTOR_EACH (inclusion, emitter->plan->inclusions)
        if (inclusion->header == source)
            add_file(emitter, inclusion->name.source);
}

/* A copy is no longer beside its headers, so it names them in full. */
static void redirect_includes(struct emitter *emitter) {
    VECTOR_EACH (inclusion, emitter->plan->inclusions) {
        const struct translated_file *copy = edits_find_file(emitter, inclusion->header);
        const char *path = copy ? copy->path : inclusion->header->path;
        bool is_whole = path[0] == '/' || emitter->is_carried;
        if (copy || inclusion->name.source->text[inclusion->name.begin] == '"')
            edits_add(emitter, inclusion->name,
                      arena_format(emitter->arena, "\"%s%s%s\"", is_whole ? "" : emitter->options->directory,
                                   is_whole ? "" : "/", path),
                      true);
    }
}

static int by_position(const void *left, const void *right) {
    const struct edit *first = left, *second = right;
    if (first->where.begin != second->where.begin)
        return first->where.begin < second->where.begin ? -1 : 1;
    if (first->where.end != second->where.end)
        return first->where.end < second->where.end ? -1 : 1;
    return first->sequence < second->sequence ? -1 : 1;
}

static void apply_edits(const struct emitter *emitter, struct translated_file *file) {
    const struct source *source = file->source;
    struct text *out = &file->text;
    size_t copied_up_to = 0;
    render_position(out, (struct location){source, 0, 0}, NULL, false);
    VECTOR_EACH (edit, emitter->edits) {
        if (edit->where.source != source)
            continue;
        if (edit->where.begin > copied_up_to)
            text_append(out, source->text + copied_up_to, edit->where.begin - copied_up_to);
        text_format(out, "%s%s", edit->stays_on_line ? "" : "\n", edit->text);
        copied_up_to = edit->where.end > copied_up_to ? edit->where.end : copied_up_to;
        if (!edit->stays_on_line)
            render_position(out, (struct location){source, copied_up_to, copied_up_to}, NULL, false);
    }
    text_append(out, source->text + copied_up_to, source->length - copied_up_to);
}

struct emitter edits_begin(struct arena *arena, const struct plan *plan, const struct emit_options *options) {
    struct emitter emitter = {
        .arena = arena, .plan = plan, .options = options, .written = {.arena = arena}, .prologue = {.arena = arena}};
    VECTOR_EACH (line, plan->directive_lines)
        edits_replace_in_line(&emitter, *line, "");
    VECTOR_EACH (mark, plan->marks)
        if (edits_is_first_time(&emitter, arena_format(arena, "%p %zu %s", (const void *)mark->where.source,
                                                       mark->where.begin, mark->text)))
            edits_add(&emitter, mark->where, mark->text, false);
    return emitter;
}

static void choose_files(struct emitter *emitter) {
    add_file(emitter, emitter->plan->main);
    VECTOR_EACH (edit, emitter->edits)
        add_file(emitter, edit->where.source);
    if (!emitter->is_carried)
        return;
    VECTOR_EACH (inclusion, emitter->plan->inclusions)
        add_file(emitter, inclusion->header);
    VECTOR_EACH (forced, emitter->plan->forced)
        if (forced->header)
            add_file(emitter, forced->header);
}

translation edits_finish(struct emitter *emitter, void (*add_prologue)(const struct emitter *, struct text *out)) {
    choose_files(emitter);
    redirect_includes(emitter);
    if (emitter->edits.count)
        qsort(emitter->edits.items, emitter->edits.count, sizeof *emitter->edits.items, by_position);
    VECTOR_EACH (file, emitter->files) {
        if (file == emitter->files.items)
            add_prologue(emitter, &file->text);
        apply_edits(emitter, file);
    }
    return emitter->files;
}
