#include "emit/region.h"

#include "emit/cases.h"
#include "emit/clauses.h"
#include "emit/tables.h"

static void emit_variant(struct rendering rendering) {
    const struct plan_region *region = rendering.site->region;
    render_snippet(rendering, region->recomputed);
    if (rendering.combination != AS_WRITTEN)
        render_between(rendering, " if (gputune_returned) gputune_returned->take([&]() -> gputune_result {",
                       region->varied, "\n});");
}

/* In a lambda these would name its operator(). */
static void keep_function_name(struct text *out) {
    text_add(out, "static const auto &gputune_function = __func__;\n"
                  "#define __func__ gputune_function\n#define __FUNCTION__ gputune_function\n");
}

void region_emit_opening(struct text *out, const struct plan_site *site, size_t index, bool tags_variants) {
    const struct plan_region *region = site->region;
    struct rendering rendering = {out, site, AS_WRITTEN, NULL};
    text_add(out, site->borrows_ceil_div ? "{ using gputune::ceil_div;" : "{");
    tables_emit(out, site);
    tables_emit_values(rendering);
    if (region->names_its_function)
        keep_function_name(out);
    text_add(out, "gputune::launch gputune_written;\nusing gputune_result = ");
    render_snippet(rendering, region->result_type);
    text_add(out, region->result_type.count ? ";\n" : "void;\n");
    text_add(out, "auto gputune_variables = [&](gputune::notes &gputune_notes) {");
    render_snippet(rendering, region->variables);
    text_format(out, "\ngputune::note_all(::" HOST_GLOBALS ", gputune_notes); };\n", index);
    text_add(out, "auto gputune_variants = [&](gputune::notes &gputune_notes, gputune::result<gputune_result> "
                  "*gputune_returned, " CASE_PARAMETERS ") -> const char * {\n");
    cases_emit(rendering, tags_variants ? &index : NULL, emit_variant);
    text_add(out, "};\nauto gputune_sections = ");
    clauses_emit_sections(rendering);
    text_add(out, ";\nauto gputune_reference = ");
    clauses_emit_reference(rendering);
    text_add(out, ";\nauto gputune_as_written = [&]() -> gputune_result {");
}

void region_emit_closing(struct text *out, const struct plan_site *site) {
    render_position(out, site->statement, NULL, true);
    text_format(out, "}; %s gputune::dispatch_region<gputune_result>(",
                site->region->result_type.count ? "return" : "");
    tables_emit_meeting(out, site);
    text_add(out, ", gputune_recent, __PRETTY_FUNCTION__, gputune_as_written, gputune_variables, gputune_variants, "
                  "gputune_sections, gputune_reference); }");
    if (site->region->names_its_function)
        text_add(out, "\n#undef __func__\n#undef __FUNCTION__");
}
