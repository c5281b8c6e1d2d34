#include "analysis/analyse.h"

#include "analysis/site.h"

/* The grammar has the whole language; these parts of it have no translation. */
static bool is_supported(struct unit *unit, const struct directive *directive) {
    size_t earlier_errors = unit->diagnostics->error_count;
    struct span metric = directive->metric;
    if (directive->unroll_clause)
        report_error(unit->diagnostics, directive->unroll_clause->where,
                     "gtpp does not support 'unroll'; make the count a constant param, and use it in #pragma unroll");
    else if (!directive->params.count)
        report_error(unit->diagnostics, span_location(line_operands(directive->lines.items[0])),
                     "this directive has nothing to vary; add a param, as in "
                     "param(BLOCK: 64, 128, 256) block(BLOCK) grid(ceil_div(n, BLOCK))");
    if (directive->key_clause)
        report_error(unit->diagnostics, directive->key_clause->where,
                     "gtpp does not support 'key'; pass the value to the kernel, since each integer argument is a key");
    if (!span_is_empty(metric) && !(span_is_single(metric) && token_is(metric.first, "time")))
        report_error(unit->diagnostics, span_location(metric), "gtpp can minimize only 'time'");
    return unit->diagnostics->error_count == earlier_errors;
}

static void plan_site(struct unit *unit, struct plan *plan, struct directive *directive, const char *flags,
                      struct system_headers system_headers) {
    struct plan_site planned = {0};
    struct site site = {.unit = unit,
                        .arena = unit->arena,
                        .system_headers = system_headers,
                        .whole_plan = plan,
                        .plan = &planned,
                        .directive = directive,
                        .place = directive->site->span.first};
    if (!launch_read(&site) || !params_read(&site))
        return;
    dependencies_find(&site);
    if (!checks_pass(&site) || !combinations_list(&site))
        return;
    clones_plan(&site);
    twins_plan(&site);
    dispatch_plan(&site);
    keys_compute(&site, flags);
    VECTOR_PUSH(unit->arena, plan->sites, planned);
}

struct plan *analyse(struct unit *unit, const char *flags) {
    statement_list statements = {0};
    if (unit->diagnostics->error_count || !structure_parse(unit, &statements))
        return NULL;
    declarations_collect(unit, statements);
    struct plan *plan = ARENA_NEW(unit->arena, struct plan);
    plan->main = unit->main->source;
    struct system_headers system_headers = system_headers_read(unit);
    plan->unit_key = keys_of_unit(unit, arena_format(unit->arena, "%s%s", flags, system_headers.digest));
    VECTOR_EACH (inclusion, unit->inclusions)
        VECTOR_PUSH(unit->arena, plan->inclusions, {inclusion->name, inclusion->file->source});
    VECTOR_EACH (first_line, unit->sites) {
        struct directive *directive = directive_parse(unit, *first_line);
        if (directive && is_supported(unit, directive))
            plan_site(unit, plan, directive, flags, system_headers);
    }
    return unit->diagnostics->error_count ? NULL : plan;
}
