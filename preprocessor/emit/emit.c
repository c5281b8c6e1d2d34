#include "emit/emit.h"

#include "base/files.h"
#include "base/table.h"
#include "emit/items.h"
#include "emit/site.h"
#include <stdlib.h>
#include <string.h>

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
    VECTOR(struct edit) edits;
    struct table written; /* what several sites ask for, and only one may add */
    translation files;
};

static void add_edit(struct emitter *emitter, struct location where, const char *text, bool stays_on_line) {
    VECTOR_PUSH(emitter->arena, emitter->edits, {where, text, stays_on_line, emitter->edits.count});
}

static bool is_first_time(struct emitter *emitter, const char *key) {
    void **slot = table_slot(&emitter->written, key, strlen(key));
    bool is_first = !*slot;
    *slot = emitter;
    return is_first;
}

static void add_item(struct emitter *emitter, const struct plan_item *item, size_t site_index, size_t combination) {
    const struct plan_site *site = &emitter->plan->sites.items[site_index];
    const char *suffix = combination == AS_WRITTEN ? "" : site->combinations.items[combination].suffix;
    if (!is_first_time(emitter, arena_format(emitter->arena, "%p%s", item->identity, suffix)))
        return;
    struct text text = {.arena = emitter->arena};
    bool is_tagged = emitter->options->tags_variants && combination != AS_WRITTEN;
    item_emit((struct rendering){&text, site, combination,
                                 is_tagged ? render_tag(emitter->arena, site_index, combination) : NULL},
              item);
    add_edit(emitter, item->after, text_string(&text), false);
}

static void add_global_note(struct emitter *emitter, const struct plan_site *site, const struct plan_global *global) {
    struct text text = {.arena = emitter->arena};
    render_position(&text, global->after, NULL, true);
    text_format(&text, "static gputune::global_note gputune_global%zu(gputune_globals, \"%s\", \"%s\", ",
                emitter->edits.count, site->code_key, global->name);
    if (global->is_guess)
        text_add(&text, "GPUTUNE_OPAQUE, nullptr);");
    else
        text_format(&text,
                    "gputune::element_of<std::remove_reference<decltype((%s))>::type>::value, [] { return (const void "
                    "*)&%s; });",
                    global->name, global->name);
    add_edit(emitter, global->after, text_string(&text), false);
}

static void replace_launch(struct emitter *emitter, size_t index) {
    const struct plan_site *site = &emitter->plan->sites.items[index];
    struct location statement = site->statement;
    struct text text = {.arena = emitter->arena};
    if (site->enabling_macro)
        text_format(&text, "#ifdef %s\n", site->enabling_macro);
    site_emit(&text, site, emitter->options->tags_variants ? &index : NULL);
    if (site->enabling_macro) {
        text_add(&text, "\n#else\n");
        render_position(&text, statement, NULL, false);
        text_append(&text, statement.source->text + statement.begin, statement.end - statement.begin);
        text_add(&text, "\n#endif");
    }
    add_edit(emitter, statement, text_string(&text), false);
    VECTOR_EACH (line, site->directive_lines)
        add_edit(emitter, *line, "", false);
}

static void edit_site(struct emitter *emitter, size_t index) {
    const struct plan_site *site = &emitter->plan->sites.items[index];
    VECTOR_EACH (twin, site->twins)
        add_item(emitter, twin, index, AS_WRITTEN);
    for (size_t combination = 0; combination < site->combinations.count; combination++)
        if (combination_is_built(&site->combinations.items[combination]))
            VECTOR_EACH (clone, site->clones)
                add_item(emitter, clone, index, combination);
    VECTOR_EACH (global, site->globals)
        add_global_note(emitter, site, global);
    replace_launch(emitter, index);
}

static const struct translated_file *find_file(const struct emitter *emitter, const struct source *source) {
    VECTOR_EACH (file, emitter->files)
        if (file->source == source)
            return file;
    return NULL;
}

/* Each copy has a folder of its own and keeps its name, from which nvcc derives the names of its outputs. */
static void add_file(struct emitter *emitter, const struct source *source) {
    if (find_file(emitter, source))
        return;
    const char *path = arena_format(emitter->arena, "%s/%zu/%s", emitter->options->folder, emitter->files.count,
                                    path_name(source->path));
    VECTOR_PUSH(emitter->arena, emitter->files, {source, path, {.arena = emitter->arena}});
    VECTOR_EACH (inclusion, emitter->plan->inclusions)
        if (inclusion->header == source)
            add_file(emitter, inclusion->name.source);
}

/* A copy is no longer beside its headers, so it names them in full. */
static void redirect_includes(struct emitter *emitter) {
    VECTOR_EACH (inclusion, emitter->plan->inclusions) {
        const struct translated_file *copy = find_file(emitter, inclusion->header);
        const char *path = copy ? copy->path : inclusion->header->path;
        bool is_absolute = path[0] == '/';
        if (copy || inclusion->name.source->text[inclusion->name.begin] == '"')
            add_edit(emitter, inclusion->name,
                     arena_format(emitter->arena, "\"%s%s%s\"", is_absolute ? "" : emitter->options->directory,
                                  is_absolute ? "" : "/", path),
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

static void add_prologue(const struct emitter *emitter, struct text *out) {
    const char *prefix = emitter->options->prefix, *path = emitter->plan->main->path;
    const char *identity =
        arena_format(emitter->arena, "%s %s %s", emitter->plan->unit_key, emitter->options->directory, path);
    const char *marker =
        arena_format(emitter->arena, "gputune_marker_%.16s", string_digest(emitter->arena, identity, strlen(identity)));
    text_format(out,
                "#ifndef __GPUTUNE__\n#define __GPUTUNE__ 1\n#endif\n#include \"%s/include/gputune/dispatch.cuh\"\n",
                prefix);
    render_position(out, (struct location){emitter->plan->main, 0, 0}, NULL, true);
    /* With -rdc, the linker drops a static kernel that only templates refer to, so a plain function does. */
    text_format(out,
                "static __global__ void %s() {}\nstatic const void *gputune_marker() { return (const void *)%s; }\n"
                "static const gputune_global *gputune_globals;\n#define GPUTUNE_THIS_MODULE {",
                marker, marker);
    text_add_quoted(out, arena_format(emitter->arena, "%s/lib/libgputune.so", prefix));
    text_add(out, ", ::gputune_marker(), ::gputune_globals}\n");
}

static void apply_edits(const struct emitter *emitter, struct translated_file *file) {
    const struct source *source = file->source;
    struct text *out = &file->text;
    size_t copied_up_to = 0;
    if (source == emitter->plan->main)
        add_prologue(emitter, out);
    render_position(out, (struct location){source, 0, 0}, NULL, false);
    VECTOR_EACH (edit, emitter->edits) {
        if (edit->where.source != source)
            continue;
        text_append(out, source->text + copied_up_to, edit->where.begin - copied_up_to);
        text_format(out, "%s%s", edit->stays_on_line ? "" : "\n", edit->text);
        copied_up_to = edit->where.end;
        if (!edit->stays_on_line)
            render_position(out, (struct location){source, copied_up_to, copied_up_to}, NULL, false);
    }
    text_append(out, source->text + copied_up_to, source->length - copied_up_to);
}

translation emit_translation(struct arena *arena, const struct plan *plan, const struct emit_options *options) {
    struct emitter emitter = {.arena = arena, .plan = plan, .options = options, .written = {.arena = arena}};
    VECTOR_EACH (mark, plan->marks)
        if (is_first_time(&emitter, arena_format(arena, "%p %zu %s", (const void *)mark->where.source,
                                                 mark->where.begin, mark->text)))
            add_edit(&emitter, mark->where, mark->text, false);
    for (size_t index = 0; index < plan->sites.count; index++)
        edit_site(&emitter, index);
    add_file(&emitter, plan->main);
    VECTOR_EACH (edit, emitter.edits)
        add_file(&emitter, edit->where.source);
    redirect_includes(&emitter);
    if (emitter.edits.count)
        qsort(emitter.edits.items, emitter.edits.count, sizeof *emitter.edits.items, by_position);
    VECTOR_EACH (file, emitter.files)
        apply_edits(&emitter, file);
    return emitter.files;
}
