#include "emit/cases.h"

/* The case for the original recomputes it, so that the library can see whether recomputing gives the same values. */
static void emit_case(struct rendering rendering, void (*emit_variant)(struct rendering rendering)) {
    const struct plan_site *site = rendering.site;
    bool is_original = rendering.combination == AS_WRITTEN;
    if (is_original)
        text_add(rendering.out, "case GPUTUNE_ORIGINAL: {");
    else
        text_format(rendering.out, "case %zu: { /* %s */", rendering.combination,
                    site->combinations.items[rendering.combination].suffix);
    const struct plan_host_code *host = render_is_outline(rendering) ? &site->recipe->outline : &site->host;
    render_macros_begin(rendering, &host->macros);
    render_snippet(rendering, is_original ? host->locals : host->checked_locals);
    emit_variant(rendering);
    render_macros_end(rendering, &host->macros);
    text_add(rendering.out, "return nullptr; }\n");
}

void cases_emit(struct rendering rendering, const size_t *index, void (*emit_variant)(struct rendering rendering)) {
    const struct plan_site *site = rendering.site;
    text_add(rendering.out, "switch (gputune_combination_index) {\n");
    emit_case(rendering, emit_variant);
    for (rendering.combination = 0; rendering.combination < site->combinations.count; rendering.combination++) {
        rendering.tag = index ? render_tag(rendering.out->arena, *index, rendering.combination) : NULL;
        if (combination_is_built(&site->combinations.items[rendering.combination]))
            emit_case(rendering, emit_variant);
    }
    render_position(rendering.out, site->statement, NULL, true);
    text_add(rendering.out, "} return \"it was not built\"; ");
}
