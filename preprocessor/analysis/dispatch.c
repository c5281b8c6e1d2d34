/* Plans the host code that replaces a site: a launch's operands, and the clauses. */
#include "analysis/copy.h"

static const struct viewpoint at_site = {.is_at_site = true};

static struct plan_operand plan_geometry(struct site *site, enum geometry part) {
    struct plan_operand operand = {.written = copy_verbatim(site, site->launch.geometry[part])};
    operand.is_overridden = !span_is_empty(site->directive->overrides[part]);
    if (operand.is_overridden || graph_span_is_dependent(site, site->launch.geometry[part]))
        copy_varied(site, &operand.varied, geometry_of_variants(site, part), at_site);
    return operand;
}

/* A literal 0, a braced list or a pack would not survive being bound to a reference. */
static bool can_be_bound(struct span argument) {
    bool is_literal =
        span_is_single(argument) && (argument.first->kind != TOKEN_NAME || token_is(argument.first, "NULL"));
    return !is_literal && !token_is(argument.first, "{") && !token_is(argument.end->previous, "...");
}

static struct plan_operand plan_argument(struct site *site, struct span argument) {
    struct plan_operand operand = {.written = copy_verbatim(site, argument)};
    bool may_have_effect = expression_side_effect(argument) || span_mentions(argument, "( {");
    if (graph_span_is_dependent(site, argument))
        copy_varied(site, &operand.varied, argument, at_site);
    else if (may_have_effect && can_be_bound(argument))
        operand.is_evaluated_once = true;
    else if (expression_side_effect(argument))
        report_error(site->unit->diagnostics, span_location(argument),
                     "gtpp cannot evaluate this argument only once; compute it in a variable before the launch");
    return operand;
}

static void plan_sections(struct site *site) {
    VECTOR_EACH (section, site->directive->sections) {
        VECTOR_PUSH(site->arena, site->plan->sections,
                    {span_text(site->arena, section->pointer), section->is_scratch,
                     copy_verbatim(site, section->pointer), copy_verbatim(site, section->first),
                     copy_verbatim(site, section->count)});
    }
}

static void plan_reference(struct site *site) {
    struct span call = site->directive->reference;
    if (span_is_empty(call))
        return;
    struct token *open = call.end->previous->partner;
    span_list arguments = span_split_expressions(site->arena, token_inside(open));
    site->plan->reference.callee = copy_verbatim(site, (struct span){call.first, open});
    VECTOR_EACH (argument, arguments)
        VECTOR_PUSH(site->arena, site->plan->reference.arguments,
                    {.written = copy_verbatim(site, *argument),
                     .is_evaluated_once = !span_is_empty(*argument) && can_be_bound(*argument)});
}

/* A directive under a conditional that its site is not under applies only where the preprocessor has entered it. */
static void plan_enabling(struct site *site, const struct token *line) {
    if (site->plan->enabling_macro || branch_encloses(line->branch, site->place->branch))
        return;
    site->plan->enabling_macro = copy_branch_marker(site, line->branch);
    if (line->order > site->place->order)
        site_refuse(site, line->where,
                    "this directive is under an #if and comes after a launch that it is for; move it above the "
                    "kernel's first declaration");
}

static const char *metric_of(struct site *site) {
    struct text name = {.arena = site->arena};
    SPAN_EACH (token, site->directive->metric)
        text_add(&name, token->symbol->text);
    return name.length && !string_equal(text_string(&name), "time") ? text_string(&name) : NULL;
}

static void plan_directive(struct site *site) {
    struct plan_site *plan = site->plan;
    const struct directive *directive = site->directive;
    if (!span_is_empty(directive->name))
        plan->name = directive->name.first->symbol->text;
    VECTOR_EACH (line, directive->lines)
        VECTOR_PUSH(site->arena, plan->directive_lines, directive_line_location(*line));
    plan_enabling(site, directive->lines.items[0]);
    if (site->inherited)
        plan_enabling(site, site->inherited->lines.items[0]);
    VECTOR_EACH (key, directive->keys)
        VECTOR_PUSH(site->arena, plan->keys, {span_text(site->arena, *key), copy_verbatim(site, *key)});
    plan->metric = metric_of(site);
    plan_sections(site);
    plan_reference(site);
    plan->is_exact = directive->tolerance.is_exact;
    plan->absolute_tolerance = directive->tolerance.absolute;
    plan->relative_tolerance = directive->tolerance.relative;
}

static bool borrows_ceil_div(struct site *site) {
    const struct symbol *symbol = symbols_intern(site->unit->symbols, "ceil_div", 8);
    bool is_used = false,
         is_own = symbol->macros.count || scope_lookup(symbol, site->place) || span_mentions(site->span, symbol->text);
    VECTOR_EACH (declaration, symbol->globals)
        is_own |= !(*declaration)->is_in_namespace && (*declaration)->name->order < site->place->order;
    VECTOR_EACH (line, site->directive->lines)
        is_used |= span_mentions(line_operands(*line), symbol->text);
    return is_used && !is_own;
}

/* Braces would hide what the macro declares, so they are added only where the statement is not free to be two. */
static struct plan_holder *plan_holder(struct site *site) {
    struct plan_holder *holder = ARENA_NEW(site->arena, struct plan_holder);
    const struct token *first = site->holder->span.first, *before = first->previous,
                       *last = statement_last_token(site->holder);
    while (before->kind == TOKEN_DIRECTIVE)
        before = before->previous;
    const struct scope *outer = first->scope->parent;
    holder->first = (struct location){first->where.source, first->where.begin, first->where.begin};
    holder->last = last->where;
    holder->last.end = copy_insertion_point(site, last).end;
    holder->needs_braces = !token_among(before, "; { }") || (outer && token_is(outer->span.first, "switch"));
    return holder;
}

static void plan_launch(struct site *site) {
    struct plan_site *plan = site->plan;
    const struct launch *launch = &site->launch;
    plan->name = plan->kernel = launch->kernel->text;
    plan->statement = span_location(site->span);
    if (site->holder)
        plan->holder = plan_holder(site);
    else
        plan->statement.end = copy_insertion_point(site, site->directive->site->semicolon).end;
    plan->kernel_name = copy_verbatim(site, launch->name);
    plan->template_arguments.written = copy_verbatim(site, launch->template_arguments);
    copy_varied(site, &plan->template_arguments.varied, launch->template_arguments, at_site);
    plan->grid = plan_geometry(site, GEOMETRY_GRID);
    plan->block = plan_geometry(site, GEOMETRY_BLOCK);
    plan->shared = plan_geometry(site, GEOMETRY_SHARED);
    plan->stream.written = copy_verbatim(site, launch->stream);
    VECTOR_EACH (argument, launch->arguments)
        VECTOR_PUSH(site->arena, plan->arguments, plan_argument(site, *argument));
}

void dispatch_plan(struct site *site) {
    struct plan_site *plan = site->plan;
    (plan->region ? region_plan : plan_launch)(site);
    plan_directive(site);
    plan->borrows_ceil_div = borrows_ceil_div(site);
    plan->host = host_code_plan(site);
}
