#include "emit/carried.h"

#include "emit/edits.h"
#include "emit/items.h"
#include "emit/launch.h"
#include "gputune/abi.h"

/* The library defines GPUTUNE_TOOLKIT as the version that built the program, for which its results are stored. */
static const char prologue[] =
    "#if __CUDACC_VER_MAJOR__ * 1000000 + __CUDACC_VER_MINOR__ * 10000 + __CUDACC_VER_BUILD__ != GPUTUNE_TOOLKIT\n"
    "#error this nvcc is of another version than the one that built the program\n#endif\n"
    "#ifndef __GPUTUNE__\n#define __GPUTUNE__ 1\n#endif\n"
    "namespace gputune {\ntemplate <class T> T &any();\ntemplate <class T> T without_qualifiers(T);\n"
    "template <class T> using plain = decltype(gputune::without_qualifiers(gputune::any<T>()));\n"
    "template <class A, class B> constexpr auto ceil_div(A a, B b) -> decltype(a / b) { return a / b + (a % b > 0); }\n"
    "}\n";

/* A copy of the site with one combination, whose suffix and values are holes. The compiler's messages name it by its
 * suffix. */
static struct rendering rendering_with_holes(struct arena *arena, const struct plan_site *original) {
    struct plan_site *site = ARENA_NEW(arena, struct plan_site);
    const struct plan_value **values = arena_allocate(arena, original->params.count * sizeof(void *));
    for (size_t index = 0; index < original->params.count; index++) {
        struct plan_value *hole = ARENA_NEW(arena, struct plan_value);
        hole->text = arena_format(arena, GPUTUNE_HOLE_VALUE "%zu@", index);
        values[index] = param_is_compiled(&original->params.items[index]) ? hole : NULL;
    }
    *site = *original;
    site->combinations = (__typeof__(site->combinations)){0};
    VECTOR_PUSH(arena, site->combinations, {.values = values, .suffix = GPUTUNE_HOLE_SUFFIX});
    return (struct rendering){.site = site, .combination = 0, .tag = GPUTUNE_HOLE_SUFFIX};
}

static void repeat_item(struct emitter *emitter, struct rendering rendering, const struct plan_item *item) {
    struct text text = {.arena = emitter->arena};
    if (item->twin || !edits_is_first_time(emitter, arena_format(emitter->arena, "%p", item->identity)))
        return;
    rendering.out = &text;
    text_add(&text, GPUTUNE_HOLE_BEGIN);
    item_emit(rendering, item);
    text_add(&text, GPUTUNE_HOLE_END);
    edits_add(emitter, item->after, text_string(&text), false);
}

static struct emitter begin(struct arena *arena, const struct plan *plan, const struct emit_options *options,
                            location_list omissions) {
    struct emitter emitter = edits_begin(arena, plan, options);
    emitter.is_carried = true;
    VECTOR_EACH (omission, omissions)
        edits_replace_in_line(&emitter, *omission, "");
    return emitter;
}

static void add_prologue(const struct emitter *emitter, struct text *out) {
    text_format(out, "%s%s", text_string(&emitter->prologue), prologue);
    VECTOR_EACH (forced, emitter->plan->forced)
        text_format(out, "#include \"%s\"\n",
                    forced->header ? edits_find_file(emitter, forced->header)->path : forced->name);
}

translation carried_whole(struct arena *arena, const struct plan *plan, size_t index,
                          const struct emit_options *options) {
    const struct plan_site *site = &plan->sites.items[index];
    struct emitter emitter = begin(arena, plan, options, site->recipe->whole_omissions);
    struct rendering rendering = rendering_with_holes(arena, site);
    struct text code = {.arena = arena};
    VECTOR_EACH (clone, site->clones)
        repeat_item(&emitter, rendering, clone);
    rendering.out = &code;
    launch_emit_instances(rendering, edits_launch_as_written(&emitter, site));
    edits_replace_launch(&emitter, index, &code);
    return edits_finish(&emitter, add_prologue);
}

translation carried_lean(struct arena *arena, const struct plan *plan, size_t index,
                         const struct emit_options *options) {
    const struct plan_site *site = &plan->sites.items[index];
    if (!site->recipe->has_lean_source || !options->compiler.lean_header)
        return (translation){0};
    struct emitter emitter = begin(arena, plan, options, site->recipe->lean_omissions);
    struct rendering rendering = rendering_with_holes(arena, site);
    text_add(&emitter.prologue, options->compiler.lean_header);
    VECTOR_EACH (clone, site->recipe->lean_clones)
        repeat_item(&emitter, rendering, clone);
    if (site->recipe->instance)
        repeat_item(&emitter, rendering, site->recipe->instance);
    return edits_finish(&emitter, add_prologue);
}
