#include "emit/emit.h"

#include "base/files.h"
#include "base/table.h"
#include "emit/items.h"
#include "emit/launch.h"
#include "emit/region.h"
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
    size_t note_count;
    struct text prologue; /* what the sites add to it */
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
    const char *head =
        arena_format(emitter->arena, "static gputune::global_note gputune_global%zu(gputune_globals, \"%s\", \"%s\", ",
                     emitter->note_count++, site->code_key, global->name);
    if (global->is_guess) {
        text_format(&emitter->prologue, "%sGPUTUNE_OPAQUE, nullptr);\n", head);
        return;
    }
    render_position(&text, global->after, NULL, true);
    text_add(&text, head);
    text_format(&text,
                "gputune::element_of<std::remove_reference<decltype((%s))>::type>::value, [] { return (const void "
                "*)&%s; });",
                global->name, global->name);
    add_edit(emitter, global->after, text_string(&text), false);
}

static void add_host_note(struct emitter *emitter, size_t index, const struct plan_host_global *global) {
    struct text text = {.arena = emitter->arena};
    render_position(&text, global->after, NULL, true);
    text_format(&text,
                "static gputune::host_global gputune_global%zu(::" HOST_GLOBALS
                ", [](gputune::notes &gputune_notes) { gputune_notes(\"%s\", %u, %s); });",
                emitter->note_count++, index, global->name, global->traits, global->name);
    add_edit(emitter, global->after, text_string(&text), false);
}

static const char *text_at(const struct emitter *emitter, struct location where) {
    return arena_copy_text(emitter->arena, where.source->text + where.begin, where.end - where.begin);
}

/* With the line breaks of what it replaces, so that no line needs to be marked. */
static void replace_in_line(struct emitter *emitter, struct location where, const char *replacement) {
    struct text text = {.arena = emitter->arena};
    text_add(&text, replacement);
    for (size_t line = source_line(where.source, where.begin); line < source_line(where.source, where.end); line++)
        text_add(&text, "\n");
    add_edit(emitter, where, text_string(&text), true);
}

static const char *if_enabled(const struct emitter *emitter, const struct plan_site *site, const struct text *code,
                              const char *otherwise) {
    if (!site->enabling_macro)
        return text_string(code);
    return arena_format(emitter->arena, "#ifdef %s\n%s\n#else\n%s\n#endif", site->enabling_macro, text_string(code),
                        otherwise);
}

/* An edit that replaces the last token comes before whatever else is added after it. */
static void add_after(struct emitter *emitter, struct location last, const char *text) {
    struct text code = {.arena = emitter->arena};
    render_position(&code, last, NULL, false);
    text_format(&code, "%s\n%s", text_at(emitter, last), text);
    add_edit(emitter, last, text_string(&code), false);
}

static void replace_launch(struct emitter *emitter, size_t index) {
    const struct plan_site *site = &emitter->plan->sites.items[index];
    const struct plan_holder *holder = site->holder;
    struct text code = {.arena = emitter->arena}, written = code;
    launch_emit(&code, site, emitter->options->tags_variants ? &index : NULL);
    render_position(&written, site->statement, NULL, false);
    text_format(&written, "%s%s", text_at(emitter, site->statement), holder ? ";" : "");
    const char *statement = if_enabled(emitter, site, &code, text_string(&written));
    if (!holder) {
        add_edit(emitter, site->statement, statement, false);
        return;
    }
    bool opens = holder->needs_braces &&
                 is_first_time(emitter, arena_format(emitter->arena, "%p %zu", (const void *)holder->first.source,
                                                     holder->first.begin));
    add_edit(
        emitter, holder->first,
        arena_format(emitter->arena, "%s auto gputune_launch%zu = [&] {\n%s\n};", opens ? "{" : "", index, statement),
        false);
    replace_in_line(emitter, site->statement, arena_format(emitter->arena, "gputune_launch%zu()", index));
    if (opens)
        add_after(emitter, holder->last, "}");
}

static void surround_region(struct emitter *emitter, size_t index) {
    const struct plan_site *site = &emitter->plan->sites.items[index];
    struct text opening = {.arena = emitter->arena}, closing = opening;
    text_format(&emitter->prologue, "static const gputune::host_global *" HOST_GLOBALS ";\n", index);
    VECTOR_EACH (global, site->region->globals)
        add_host_note(emitter, index, global);
    region_emit_opening(&opening, site, index, emitter->options->tags_variants);
    region_emit_closing(&closing, site);
    add_edit(emitter, site->statement, if_enabled(emitter, site, &opening, ""), false);
    add_after(emitter, site->region->last, if_enabled(emitter, site, &closing, ""));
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
    (site->region ? surround_region : replace_launch)(emitter, index);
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
    bool has_region = false;
    VECTOR_EACH (site, emitter->plan->sites)
        has_region |= site->region != NULL;
    text_format(out, "#ifndef __GPUTUNE__\n#define __GPUTUNE__ 1\n#endif\n#include \"%s/include/gputune/%s.cuh\"\n",
                prefix, has_region ? "region" : "dispatch");
    VECTOR_EACH (name, emitter->plan->own_calls)
        text_format(out, "#undef %s\n", *name);
    render_position(out, (struct location){emitter->plan->main, 0, 0}, NULL, true);
    /* With -rdc, the linker drops a static kernel that only templates refer to, so a plain function does. */
    text_format(out,
                "static __global__ void %s() {}\nstatic const void *gputune_marker() { return (const void *)%s; }\n"
                "static const gputune_global *gputune_globals;\n#define GPUTUNE_THIS_MODULE {",
                marker, marker);
    text_add_quoted(out, arena_format(emitter->arena, "%s/lib/libgputune.so", prefix));
    text_add(out, ", ::gputune_marker(), ::gputune_globals}\n");
    text_add(out, text_string(&emitter->prologue));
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
    struct emitter emitter = {
        .arena = arena, .plan = plan, .options = options, .written = {.arena = arena}, .prologue = {.arena = arena}};
    VECTOR_EACH (line, plan->directive_lines)
        replace_in_line(&emitter, *line, "");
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
