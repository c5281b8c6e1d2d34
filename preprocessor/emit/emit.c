#include "emit/emit.h"

#include "emit/edits.h"
#include "emit/items.h"
#include "emit/launch.h"
#include "emit/recipe.h"
#include "emit/region.h"
#include <string.h>

static void add_item(struct emitter *emitter, const struct plan_item *item, size_t site_index, size_t combination) {
    const struct plan_site *site = &emitter->plan->sites.items[site_index];
    const char *suffix = combination == AS_WRITTEN ? "" : site->combinations.items[combination].suffix;
    if (!edits_is_first_time(emitter, arena_format(emitter->arena, "%p%s", item->identity, suffix)))
        return;
    struct text text = {.arena = emitter->arena};
    bool is_tagged = emitter->options->tags_variants && combination != AS_WRITTEN;
    item_emit((struct rendering){&text, site, combination,
                                 is_tagged ? render_tag(emitter->arena, site_index, combination) : NULL},
              item);
    edits_add(emitter, item->after, text_string(&text), false);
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
    edits_add(emitter, global->after, text_string(&text), false);
}

static void add_host_note(struct emitter *emitter, size_t index, const struct plan_host_global *global) {
    struct text text = {.arena = emitter->arena};
    render_position(&text, global->after, NULL, true);
    text_format(&text,
                "static gputune::host_global gputune_global%zu(::" HOST_GLOBALS
                ", [](gputune::notes &gputune_notes) { gputune_notes(\"%s\", %u, %s); });",
                emitter->note_count++, index, global->name, global->traits, global->name);
    edits_add(emitter, global->after, text_string(&text), false);
}

static void replace_launch(struct emitter *emitter, size_t index) {
    struct text code = {.arena = emitter->arena}, recipe = code;
    const struct plan_site *site = &emitter->plan->sites.items[index];
    if (site->recipe)
        recipe_emit(&recipe, emitter->plan, index, emitter->options);
    launch_emit(&code, site, emitter->options->tags_variants ? &index : NULL, text_string(&recipe));
    edits_replace_launch(emitter, index, &code);
}

static void surround_region(struct emitter *emitter, size_t index) {
    const struct plan_site *site = &emitter->plan->sites.items[index];
    struct text opening = {.arena = emitter->arena}, closing = opening;
    text_format(&emitter->prologue, "static const gputune::host_global *" HOST_GLOBALS ";\n", index);
    VECTOR_EACH (global, site->region->globals)
        add_host_note(emitter, index, global);
    region_emit_opening(&opening, site, index, emitter->options->tags_variants);
    region_emit_closing(&closing, site);
    edits_add(emitter, site->statement, edits_if_enabled(emitter, site, &opening, ""), false);
    edits_add_after(emitter, site->region->last, edits_if_enabled(emitter, site, &closing, ""));
}

static void edit_site(struct emitter *emitter, size_t index) {
    const struct plan_site *site = &emitter->plan->sites.items[index];
    VECTOR_EACH (twin, site->twins)
        add_item(emitter, twin, index, AS_WRITTEN);
    VECTOR_EACH (combination, site->combinations) {
        plan_item_list clones = combination->is_outline ? site->recipe->outline_clones : site->clones;
        if (combination_is_built(combination))
            VECTOR_EACH (clone, clones)
                add_item(emitter, clone, index, (size_t)(combination - site->combinations.items));
    }
    VECTOR_EACH (global, site->globals)
        add_global_note(emitter, site, global);
    (site->region ? surround_region : replace_launch)(emitter, index);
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
                "static const gputune_global *gputune_globals;\n#define GPUTUNE_LIBRARY ",
                marker, marker);
    text_add_quoted(out, arena_format(emitter->arena, "%s/lib/libgputune.so", prefix));
    text_add(out, "\n#define GPUTUNE_THIS_MODULE {GPUTUNE_LIBRARY, ::gputune_marker(), ::gputune_globals}\n"
                  "GPUTUNE_TELL_LIBRARY_PATH\n");
    text_add(out, text_string(&emitter->prologue));
}

translation emit_translation(struct arena *arena, const struct plan *plan, const struct emit_options *options) {
    struct emitter emitter = edits_begin(arena, plan, options);
    for (size_t index = 0; index < plan->sites.count; index++)
        edit_site(&emitter, index);
    return edits_finish(&emitter, add_prologue);
}
