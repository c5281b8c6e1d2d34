#include "emit/render.h"

const char *render_tag(struct arena *arena, size_t site, size_t combination) {
    return arena_format(arena, "gputune-variant-%zu-%zu.", site, combination);
}

void render_position(struct text *out, struct location where, const char *tag, bool is_generated) {
    if (out->length && out->bytes[out->length - 1] != '\n')
        text_add(out, "\n");
    text_format(out, "# %zu ", source_line(where.source, where.begin));
    text_add_quoted(out, tag ? tag : where.source->path);
    text_add(out, is_generated ? " 3\n" : "\n");
}

void render_suffix(struct rendering rendering) {
    if (rendering.combination != AS_WRITTEN)
        text_add(rendering.out, rendering.site->combinations.items[rendering.combination].suffix);
}

bool render_is_outline(struct rendering rendering) {
    return rendering.combination != AS_WRITTEN && rendering.site->combinations.items[rendering.combination].is_outline;
}

static void render_value(struct rendering rendering, size_t index) {
    const struct plan_param *param = &rendering.site->params.items[index];
    const struct plan_combination *combinations = rendering.site->combinations.items;
    if (rendering.combination == AS_WRITTEN)
        text_add(rendering.out, param->original ? param->original : param->values.items[0].text);
    else if (combinations[rendering.combination].values[index])
        text_add(rendering.out, combinations[rendering.combination].values[index]->text);
    else if (param->is_open)
        text_format(rendering.out, "((%s)gputune_numbers[%zu])", param_number_type(param), index);
    else
        text_format(rendering.out, "gputune_numbers[%zu]", index);
}

void render_snippet(struct rendering rendering, snippet code) {
    VECTOR_EACH (piece, code) {
        switch (piece->kind) {
        case PIECE_TEXT:
            text_append(rendering.out, piece->text, piece->length);
            break;
        case PIECE_POSITION:
            render_position(rendering.out, piece->where, rendering.tag, true);
            break;
        case PIECE_SUFFIX:
            render_suffix(rendering);
            break;
        case PIECE_VALUE:
            render_value(rendering, piece->param);
            break;
        }
    }
}

static bool is_varied_macro(struct rendering rendering, size_t param) {
    return rendering.combination != AS_WRITTEN && rendering.site->params.items[param].kind == PARAM_MACRO;
}

static void set_aside(struct text *out, const char *name) {
    text_format(out, "#pragma push_macro(\"%s\")\n#undef %s\n", name, name);
}

void render_macros_begin(struct rendering rendering, const struct plan_macros *macros) {
    text_add(rendering.out, "\n");
    for (size_t param = 0; param < rendering.site->params.count; param++) {
        const char *name = rendering.site->params.items[param].name;
        if (!is_varied_macro(rendering, param))
            continue;
        set_aside(rendering.out, name);
        text_format(rendering.out, "#define %s ", name);
        render_value(rendering, param);
        text_add(rendering.out, "\n");
    }
    VECTOR_EACH (name, macros->names)
        set_aside(rendering.out, *name);
    render_snippet(rendering, macros->definitions);
}

void render_macros_end(struct rendering rendering, const struct plan_macros *macros) {
    text_add(rendering.out, "\n");
    VECTOR_EACH (name, macros->names)
        text_format(rendering.out, "#pragma pop_macro(\"%s\")\n", *name);
    for (size_t param = 0; param < rendering.site->params.count; param++)
        if (is_varied_macro(rendering, param))
            text_format(rendering.out, "#pragma pop_macro(\"%s\")\n", rendering.site->params.items[param].name);
}

void render_between(struct rendering rendering, const char *before, snippet code, const char *behind) {
    if (!code.count)
        return;
    text_add(rendering.out, before);
    render_snippet(rendering, code);
    text_add(rendering.out, behind);
}
