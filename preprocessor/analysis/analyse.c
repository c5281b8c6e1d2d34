#include "analysis/analyse.h"

#include "analysis/site.h"

/* A directive above a kernel, which stands for one above each of its launches. */
struct kernel_directive {
    const struct directive *directive;
    const struct symbol *kernel;
    bool has_launch;
};

struct analysis {
    struct unit *unit;
    struct plan *plan;
    const struct analysis_terms *terms;
    struct system_headers system_headers;
    struct shared_parts shared;
    loop_list loops;
    VECTOR(struct kernel_directive) kernels;
    struct span region; /* the latest */
};

static bool is_sound(struct unit *unit, const struct directive *directive) {
    size_t earlier_errors = unit->diagnostics->error_count;
    VECTOR_EACH (line, directive->lines)
        if ((*line)->branch != directive->lines.items[0]->branch)
            report_error(unit->diagnostics, (*line)->where,
                         "the lines of one directive must be in the same #if branch");
    return unit->diagnostics->error_count == earlier_errors;
}

static bool plan_site(struct site *site, const struct analysis_terms *terms) {
    if (!params_read(site))
        return false;
    dependencies_find(site);
    if (!checks_pass(site))
        return false;
    site->plan->clones = clones_of(site);
    dispatch_plan(site);
    if (site->plan->region)
        variables_plan(site);
    else
        twins_plan(site);
    excerpt_plan(site);
    keys_compute(site, terms->flags);
    return combinations_plan(site, terms);
}

static void add_site(struct analysis *analysis, const struct sighting *sighting, const struct directive *inherited) {
    struct unit *unit = analysis->unit;
    struct plan_site planned = {0};
    struct site site = {.unit = unit,
                        .arena = unit->arena,
                        .system_headers = analysis->system_headers,
                        .whole_plan = analysis->plan,
                        .shared = &analysis->shared,
                        .plan = &planned,
                        .directive = inherited ? directive_inherit(unit, inherited, sighting) : sighting->directive,
                        .inherited = inherited,
                        .loops = analysis->loops};
    if (!site.directive || !(sighting->chevrons ? launch_read : region_read)(&site, sighting))
        return;
    if (planned.region)
        analysis->region = site.span;
    if (plan_site(&site, analysis->terms))
        VECTOR_PUSH(unit->arena, analysis->plan->sites, planned);
}

static struct kernel_directive *find_kernel_directive(const struct analysis *analysis, const struct symbol *kernel) {
    VECTOR_EACH (entry, analysis->kernels)
        if (entry->kernel == kernel)
            return entry;
    return NULL;
}

static void add_kernel_directive(struct analysis *analysis, const struct directive *directive,
                                 const struct symbol *kernel) {
    struct unit *unit = analysis->unit;
    if (find_kernel_directive(analysis, kernel))
        report_error(unit->diagnostics, directive_location(directive),
                     "a kernel named '%s' has a directive already, which holds for all launches by that name",
                     kernel->text);
    VECTOR_PUSH(unit->arena, analysis->kernels, {directive, kernel, false});
    VECTOR_EACH (symbol, unit->symbols->all)
        VECTOR_EACH (macro, (*symbol)->macros)
            SPAN_EACH (token, (*macro)->body)
                if (token->symbol == kernel && token_among(token->next, "<<< <") &&
                    span_mentions((*macro)->body, "<<<"))
                    report_error(
                        unit->diagnostics, token->where,
                        "this launch is inside a macro's definition, where gtpp cannot vary it; write it out, or move "
                        "the kernel's directive above the macro's use, in braces");
}

/* A test is for gputune run. It says nothing of the program's own launches, where its names may mean nothing. */
static void add_test(struct unit *unit, const struct directive *directive, const struct declaration *kernel) {
    if (directive->unroll_clause)
        loop_read(unit, directive);
    else if (kernel)
        VECTOR_PUSH(unit->arena, unit->tests, directive);
    else
        report_error(unit->diagnostics, directive->test.word->where,
                     "a test stands directly above a __global__ function, or above its 'template' line");
}

/* Takes out the directives that are no site themselves, and those that are unsound. */
static void sort_directive(struct analysis *analysis, struct sighting *sighting) {
    const struct directive *directive = sighting->directive;
    const struct declaration *kernel = statement_kernel(sighting->statement);
    VECTOR_EACH (line, directive->lines)
        VECTOR_PUSH(analysis->unit->arena, analysis->plan->directive_lines, directive_line_location(*line));
    bool is_usable = is_sound(analysis->unit, directive);
    if (is_usable && directive->test.word)
        add_test(analysis->unit, directive, kernel);
    else if (is_usable && directive->unroll_clause && loop_read(analysis->unit, directive))
        VECTOR_PUSH(analysis->unit->arena, analysis->loops, {directive, directive->lines.items[0], false});
    else if (is_usable && !directive->unroll_clause && kernel)
        add_kernel_directive(analysis, directive, kernel->name->symbol);
    if (!is_usable || directive->test.word || directive->unroll_clause || kernel)
        sighting->directive = NULL;
}

static const struct directive *inherited_directive(struct analysis *analysis, const struct sighting *sighting) {
    if (!sighting->chevrons || !analysis->kernels.count || is_in_device_code(sighting->chevrons))
        return NULL;
    struct span launch = sighting_launch(analysis->unit->arena, sighting);
    struct kernel_directive *entry =
        find_kernel_directive(analysis, launch_kernel(span_is_empty(launch) ? sighting->statement->span : launch));
    if (entry)
        entry->has_launch = true;
    return entry ? entry->directive : NULL;
}

static void examine(struct analysis *analysis, const struct sighting *sighting) {
    if (!span_holds(analysis->region, sighting->statement->span.first)) {
        const struct directive *inherited = inherited_directive(analysis, sighting);
        if (sighting->directive || (inherited && !sighting->first_line))
            add_site(analysis, sighting, inherited);
    } else if (sighting->directive && analysis->region.first) {
        report_error(analysis->unit->diagnostics, directive_location(sighting->directive),
                     "this directive is inside a region; move its params to the region's directive");
        report_note(analysis->unit->diagnostics, analysis->region.first->where, "the region begins here");
    }
}

/* A header's directive may be meant for another file that includes it, and a loop's for a test. */
static void report_idle_directives(const struct analysis *analysis) {
    struct unit *unit = analysis->unit;
    if (string_among(strrchr(unit->main->source->path, '.') ?: "", ".cuh .h .hh .hpp"))
        return;
    VECTOR_EACH (entry, analysis->kernels)
        if (!entry->has_launch && directive_location(entry->directive).source == unit->main->source)
            report_error(unit->diagnostics, directive_location(entry->directive),
                         "this file has no launch %s<<<...>>>(...) outside a region; put the directive where the "
                         "kernel is launched",
                         entry->kernel->text);
    VECTOR_EACH (loop, analysis->loops)
        if (!loop->is_reached && !unit->tests.count && loop->line->where.source == unit->main->source)
            report_error(
                unit->diagnostics, loop->directive->unroll_clause->where,
                "no site reaches this loop; put a directive above the launch too, even a bare '#pragma gputune'");
}

static void find_own_calls(struct unit *unit, struct plan *plan) {
    static const char watched[] = "cudaGetLastError cudaPeekAtLastError cudaMalloc cudaFree";
    SPAN_EACH (token, unit->code)
        if (token->kind == TOKEN_NAME && string_starts_with(token->symbol->text, "cuda") &&
            token_among(token, watched) &&
            (name_is_foreign(token) || !is_in_body(token) || token->symbol->macros.count))
            VECTOR_PUSH(unit->arena, plan->own_calls, token->symbol->text);
}

/* False after an error, even an earlier one. */
static bool read_declarations(struct unit *unit, statement_list *statements) {
    if (unit->diagnostics->error_count || !structure_parse(unit, statements))
        return false;
    declarations_collect(unit, *statements);
    return true;
}

struct plan *analyse(struct unit *unit, const struct analysis_terms *terms) {
    statement_list statements = {0};
    if (!read_declarations(unit, &statements))
        return NULL;
    struct plan *plan = ARENA_NEW(unit->arena, struct plan);
    struct analysis analysis = {
        .unit = unit, .plan = plan, .terms = terms, .system_headers = system_headers_read(unit)};
    plan->main = unit->main->source;
    plan->unit_key =
        keys_of_unit(unit, arena_format(unit->arena, "%s%s", terms->flags, analysis.system_headers.digest));
    VECTOR_EACH (inclusion, unit->inclusions)
        VECTOR_PUSH(unit->arena, plan->inclusions, {inclusion->name, inclusion->file->source});
    VECTOR_EACH (forced, unit->forced_includes)
        VECTOR_PUSH(unit->arena, plan->forced, {forced->name, forced->file ? forced->file->source : NULL});
    sighting_list sightings = sightings_find(unit, statements);
    VECTOR_EACH (sighting, sightings)
        if (sighting->directive)
            sort_directive(&analysis, sighting);
    VECTOR_EACH (sighting, sightings)
        examine(&analysis, sighting);
    if (analysis.region.first)
        find_own_calls(unit, plan);
    if (!unit->diagnostics->error_count)
        report_idle_directives(&analysis);
    return unit->diagnostics->error_count ? NULL : plan;
}

bool analyse_tests(struct unit *unit) {
    statement_list statements = {0};
    if (!read_declarations(unit, &statements))
        return false;
    sighting_list sightings = sightings_find(unit, statements);
    VECTOR_EACH (sighting, sightings)
        if (sighting->directive && sighting->directive->test.word)
            add_test(unit, sighting->directive, statement_kernel(sighting->statement));
    return !unit->diagnostics->error_count;
}
