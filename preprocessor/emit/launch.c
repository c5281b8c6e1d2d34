#include "emit/launch.h"

#include "emit/cases.h"
#include "emit/clauses.h"
#include "emit/items.h"
#include "emit/tables.h"
#include "gputune/abi.h"

/* An outline calls the original's twin, so for that the macros must be as written. */
static void emit_twin_name(struct rendering rendering, bool is_varied) {
    const struct plan_site *site = rendering.site;
    bool is_outline = render_is_outline(rendering);
    if (is_outline)
        render_macros_end(rendering, &site->recipe->outline.macros);
    render_snippet(rendering, site->kernel_name);
    text_add(rendering.out, TWIN_SUFFIX);
    if (site->is_kernel_cloned && !is_outline)
        render_suffix(rendering);
    render_snippet(rendering,
                   is_varied && !is_outline ? site->template_arguments.varied : site->template_arguments.written);
    if (is_outline)
        render_macros_begin(rendering, &site->recipe->outline.macros);
}

static void emit_twin_call(struct rendering rendering, bool is_varied) {
    const struct plan_site *site = rendering.site;
    emit_twin_name(rendering, is_varied);
    text_add(rendering.out, is_varied ? "(gputune_variant" : "(gputune_written");
    VECTOR_EACH (argument, site->arguments) {
        text_add(rendering.out, ", ");
        if (argument->is_evaluated_once)
            text_format(rendering.out, "gputune_argument%td", argument - site->arguments.items);
        else
            render_snippet(rendering, is_varied && argument->varied.count ? argument->varied : argument->written);
    }
    text_add(rendering.out, ");");
}

static void emit_written_launch(struct rendering rendering) {
    const struct plan_site *site = rendering.site;
    render_between(rendering, "gputune::launch gputune_written;\ngputune_written.configure(", site->grid.written, "");
    render_between(rendering, ", ", site->block.written, "");
    render_between(rendering, ", ", site->shared.written, "");
    render_between(rendering, ", ", site->stream.written, "");
    text_add(rendering.out, ");");
    VECTOR_EACH (argument, site->arguments) {
        if (argument->is_evaluated_once) {
            text_format(rendering.out, " auto &&gputune_argument%td = ", argument - site->arguments.items);
            render_between(rendering, "(", argument->written, ");");
        }
    }
    emit_twin_call(rendering, false);
    text_add(rendering.out, "\n");
}

static void emit_geometry(struct rendering rendering, const struct plan_operand *part, const char *before,
                          const char *behind) {
    if (rendering.combination != AS_WRITTEN || !part->is_overridden)
        render_between(rendering, before, part->varied, behind);
}

static void emit_variant(struct rendering rendering) {
    const struct plan_site *site = rendering.site;
    emit_geometry(rendering, &site->grid, " gputune_variant.set_grid(dim3(", "));");
    emit_geometry(rendering, &site->block, " gputune_variant.set_block(dim3(", "));");
    emit_geometry(rendering, &site->shared, " gputune_variant.shared_bytes = (", ");");
    if (site_tunes_block(site) && rendering.combination != AS_WRITTEN)
        text_add(
            rendering.out,
            " if (const char *gputune_refusal = gputune_variant.reshape(gputune_numbers)) return gputune_refusal;");
    emit_twin_call(rendering, true);
}

void launch_emit(struct text *out, const struct plan_site *site, const size_t *index, const char *recipe) {
    struct rendering rendering = {out, site, AS_WRITTEN, NULL};
    text_add(out, site->borrows_ceil_div ? "{ using gputune::ceil_div;" : "{");
    tables_emit(out, site);
    text_add(out, recipe);
    /* An argument's side effect may change a param, so the values come first unless they are the launch's own. */
    if (!site_tunes_block(site))
        tables_emit_values(rendering);
    emit_written_launch(rendering);
    if (site_tunes_block(site))
        tables_emit_values(rendering);
    text_add(out, "gputune::dispatch(");
    tables_emit_meeting(out, site);
    text_add(out, ", gputune_recent,\n[&](gputune::launch &gputune_variant, " CASE_PARAMETERS ") -> const char * {\n"
                  "gputune_variant.configure_like(gputune_written);\n");
    cases_emit(rendering, index, emit_variant);
    text_add(out, "},\n");
    clauses_emit_sections(rendering);
    text_add(out, ",\n");
    clauses_emit_reference(rendering);
    text_add(out, "); }");
}

void launch_emit_instances(struct rendering rendering, const char *as_written) {
    const struct plan_site *site = rendering.site;
    text_add(rendering.out, "{ const long long *gputune_numbers = nullptr;\n" GPUTUNE_HOLE_BEGIN "{");
    render_macros_begin(rendering, &site->host.macros);
    render_snippet(rendering, site->host.locals);
    render_snippet(rendering, site->kernel_name);
    render_suffix(rendering);
    render_snippet(rendering, site->template_arguments.varied);
    text_add(rendering.out, "<<<1, 1>>>(");
    VECTOR_EACH (argument, site->arguments) {
        text_add(rendering.out, argument == site->arguments.items ? "" : ", ");
        render_snippet(rendering, argument->varied.count ? argument->varied : argument->written);
    }
    text_add(rendering.out, ");");
    render_macros_end(rendering, &site->host.macros);
    text_format(rendering.out, "}" GPUTUNE_HOLE_END "\n%s }", as_written);
}
