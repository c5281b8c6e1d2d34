#include "emit/items.h"

#include <string.h>

static void add_list(struct text *out, string_list names, const char *first_separator) {
    VECTOR_EACH (name, names)
        text_format(out, "%s%s", name == names.items ? first_separator : ", ", *name);
}

static void add_parameter_types(struct text *out, string_list names) {
    VECTOR_EACH (name, names) {
        int length = (int)strcspn(*name, ".");
        text_format(out, "%sgputune::plain<decltype(%.*s)>%s", name == names.items ? "" : ", ", length, *name,
                    *name + length);
    }
}

static void emit_twin_body(struct rendering rendering, const struct plan_twin *twin) {
    struct text *out = rendering.out;
    text_add(out, " { void (*gputune_kernel)(");
    add_parameter_types(out, twin->parameter_names);
    text_add(out, ") = ");
    render_snippet(rendering, twin->name);
    render_suffix(rendering);
    if (twin->is_template) {
        add_list(out, twin->template_arguments, "<");
        text_add(out, ">");
    }
    text_add(out, "; gputune_target.bind(gputune_kernel, __PRETTY_FUNCTION__, \"");
    add_list(out, twin->parameter_names, "");
    text_add(out, "\"");
    add_list(out, twin->parameter_names, ", ");
    text_add(out, "); }\n");
}

static void emit_twin(struct rendering rendering, const struct plan_twin *twin) {
    struct text *out = rendering.out;
    if (twin->is_template) {
        text_add(out, "template <");
        render_snippet(rendering, twin->template_head);
        text_add(out, "> ");
    }
    /* Static, so that each file's launches reach the kernel in its own module. */
    text_add(out, twin->is_using_declaration ? "using " : twin->is_qualified ? "inline void " : "static inline void ");
    render_snippet(rendering, twin->name);
    text_add(out, TWIN_SUFFIX);
    render_suffix(rendering);
    if (!twin->is_using_declaration) {
        text_format(out, "(gputune::launch &gputune_target%s", twin->parameter_names.count ? ", " : "");
        render_snippet(rendering, twin->parameters);
        text_add(out, ")");
    }
    if (twin->has_body)
        emit_twin_body(rendering, twin);
    else
        text_add(out, ";\n");
}

void item_emit(struct rendering rendering, const struct plan_item *item) {
    render_position(rendering.out, item->after, rendering.tag, true);
    render_macros_begin(rendering, &item->macros);
    render_snippet(rendering, item->before);
    if (item->twin)
        emit_twin(rendering, item->twin);
    else
        render_snippet(rendering, item->code);
    render_snippet(rendering, item->behind);
    render_macros_end(rendering, &item->macros);
}
