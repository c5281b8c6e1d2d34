#include "emit/clauses.h"

void clauses_emit_sections(struct rendering rendering) {
    text_add(rendering.out, "[&](gputune::clauses &gputune_clauses) {");
    VECTOR_EACH (section, rendering.site->sections) {
        render_position(rendering.out, section->pointer.items[0].where, NULL, true);
        bool is_whole = rendering.site->region && !section->first.count && !section->count.count;
        text_format(rendering.out, "gputune_clauses.%s(", is_whole ? "whole" : "section");
        text_add_quoted(rendering.out, section->name);
        render_between(rendering, section->is_scratch ? ", true, (" : ", false, (", section->pointer,
                       is_whole ? ")" : "), ");
        render_between(rendering, "(", section->first, ") + ");
        text_add(rendering.out, is_whole ? "" : "0");
        render_between(rendering, ", (", section->count, ")");
        text_add(rendering.out, ");");
    }
    text_add(rendering.out, " }");
}

void clauses_emit_reference(struct rendering rendering) {
    const struct plan_reference *reference = &rendering.site->reference;
    text_add(rendering.out, "[&](gputune::clauses &gputune_clauses) {");
    VECTOR_EACH (argument, reference->arguments) {
        if (argument->is_evaluated_once) {
            text_format(rendering.out, " auto &&gputune_on_host%td = ", argument - reference->arguments.items);
            render_between(rendering, "gputune_clauses.on_host(", argument->written, ");");
        }
    }
    render_between(rendering, " if (gputune_clauses.services.calls_reference) (void)", reference->callee, "(");
    VECTOR_EACH (argument, reference->arguments) {
        text_add(rendering.out, argument == reference->arguments.items ? "" : ", ");
        if (argument->is_evaluated_once)
            text_format(rendering.out, "gputune_on_host%td", argument - reference->arguments.items);
        else
            render_snippet(rendering, argument->written);
    }
    text_add(rendering.out, reference->callee.count ? "); }" : " }");
}
