#include "reader/findings.h"

#include "syntax/clauses.h"
#include "testing/tests.h"

enum { FINDINGS_FORMAT = 1 };

/* Source text may be in any encoding, and JSON may not. */
static json_t *text_value(struct arena *arena, const char *text) {
    json_t *string = json_string(text);
    char *plain = string ? NULL : arena_copy_text(arena, text, strlen(text));
    for (char *at = plain; at && *at; at++)
        *at = *at & 0x80 ? '?' : *at;
    return string ? string : json_string(plain);
}

static json_int_t line_of(struct location where) {
    return (json_int_t)source_line(where.source, where.begin);
}

static json_t *diagnostic_value(struct arena *arena, const struct diagnostic *entry) {
    struct location where = entry->where;
    size_t end = where.end < where.source->length ? where.end : where.source->length;
    return json_pack("{so sI sI sI sI ss so}", "file", text_value(arena, where.source->path), "line", line_of(where),
                     "column", (json_int_t)source_column(where.source, where.begin), "end_line",
                     (json_int_t)source_line(where.source, end), "end_column",
                     (json_int_t)source_column(where.source, end), "severity", entry->is_note ? "note" : "error",
                     "message", text_value(arena, entry->message));
}

static json_t *params_value(struct arena *arena, const struct plan_site *plan) {
    json_t *params = json_object();
    for (size_t index = 0; plan && index < plan->params.count; index++) {
        const struct plan_param *param = &plan->params.items[index];
        json_t *values = json_array();
        VECTOR_EACH (value, param->values)
            json_array_append_new(values, text_value(arena, value->text));
        json_object_set_new(params, param->name, values);
    }
    return params;
}

/* A block whose dimensions show only at run time counts as the largest. */
static size_t count_variants(const struct plan_site *plan) {
    static const size_t blocks_by_dimensions[] = {64, 6, 36, 64};
    size_t count = site_tunes_block(plan) ? blocks_by_dimensions[plan->block_dimensions] : 1;
    VECTOR_EACH (param, plan->params)
        count *= param->kind == PARAM_BLOCK ? 1 : param->values.count;
    return count;
}

static const char *summary_of(struct arena *arena, struct read_site site) {
    struct text summary = {.arena = arena};
    if (site.test)
        text_format(&summary, "%zu size%s%s", site.test->case_count, site.test->case_count == 1 ? "" : "s",
                    site.plan ? ", " : "");
    if (site.plan)
        text_format(&summary, "%s%zu variant%s",
                    site_tunes_block(site.plan) && !site.plan->block_dimensions ? "up to " : "",
                    count_variants(site.plan), count_variants(site.plan) == 1 ? "" : "s");
    return text_string(&summary);
}

static json_t *site_value(struct arena *arena, struct read_site site) {
    const struct test *test = site.test;
    struct location where = test ? test->kernel.declaration->name->where : site.plan->statement, directive = where;
    if (test)
        directive = directive_location(test->directive);
    else if (site.plan->directive_lines.count && site.plan->directive_lines.items[0].source == where.source)
        directive = site.plan->directive_lines.items[0];
    const char *name = test ? test->kernel.name : site.plan->name;
    return json_pack("{so so ss so sI sI sI ss so}", "name", text_value(arena, name), "log_name",
                     text_value(arena, site.plan ? site.plan->name : name), "kind",
                     test                ? "test"
                     : site.plan->region ? "region"
                                         : "launch",
                     "file", text_value(arena, where.source->path), "line", line_of(where), "directive_line",
                     line_of(directive), "variants", (json_int_t)(site.plan ? count_variants(site.plan) : 0), "summary",
                     summary_of(arena, site), "params", params_value(arena, site.plan));
}

static json_t *clauses_value(void) {
    json_t *clauses = json_array();
    const struct clause *clause;
    for (size_t index = 0; (clause = clause_at(index)); index++)
        json_array_append_new(clauses, json_pack("{ss ss ss sb}", "name", clause->name, "example", clause->example,
                                                 "purpose", clause->purpose, "is_for_tests", clause->is_for_tests));
    return clauses;
}

json_t *findings_of(const struct reading *reading) {
    struct arena *arena = reading->unit->arena;
    json_t *diagnostics = json_array(), *sites = json_array();
    VECTOR_EACH (entry, reading->diagnostics.entries)
        json_array_append_new(diagnostics, diagnostic_value(arena, entry));
    VECTOR_EACH (site, reading->sites)
        json_array_append_new(sites, site_value(arena, *site));
    return json_pack("{si so so sb so}", "format", FINDINGS_FORMAT, "diagnostics", diagnostics, "sites", sites,
                     "can_run", reading->tests.count || unit_main(reading->unit), "clauses", clauses_value());
}
