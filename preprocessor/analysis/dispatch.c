/* Plans the host code that replaces the launch: its operands, the locals to recompute, and the clauses. */
#include "analysis/copy.h"

#include <limits.h>
#include <stdlib.h>

static const struct viewpoint at_site = {.is_at_site = true};

static void add_text(struct site *site, snippet *to, const char *text) {
    snippet_add_text(site->arena, to, text);
}

static const char *type_of_new_name(const struct plan_param *param) {
    VECTOR_EACH (value, param->values)
        if (value->number > INT_MAX || value->number < INT_MIN)
            return "long long";
    return "int";
}

static void declare_param(struct site *site, snippet *to, size_t index) {
    const struct plan_param *param = &site->plan->params.items[index];
    const struct param_target *target = &site->targets.items[index];
    bool is_declared = target->local || target->name->symbol->globals.count;
    if (param->kind == PARAM_MACRO || (param->kind == PARAM_CONSTANT && is_declared && !target->local))
        return;
    bool is_enumerator = target->local && target->local->kind == DECLARATION_ENUMERATOR;
    const char *type = is_declared
                           ? arena_format(site->arena, "gputune::plain<decltype(%s%s)>", is_enumerator ? "+" : "",
                                          param->original ? param->original : param->name)
                           : type_of_new_name(param);
    /* A plain `const` is as good for an integer, and the original's value of one need not be a constant. */
    const char *qualifier = target->local && span_find(target->local->specifiers, "constexpr") ? "constexpr"
                            : param->kind == PARAM_VARIABLE                                    ? ""
                                                                                               : "const";
    VECTOR_PUSH(site->arena, *to, {.kind = PIECE_POSITION, .where = target->name->where});
    add_text(site, to,
             arena_format(site->arena, "%s %s %s = (%s)(", qualifier, type, copy_local_name(site, target->node), type));
    VECTOR_PUSH(site->arena, *to, {.kind = PIECE_VALUE, .param = index});
    add_text(site, to, ");");
}

static int by_position(const void *left, const void *right) {
    unsigned first = (*(const struct node *const *)left)->declarations.items[0]->name->order;
    unsigned second = (*(const struct node *const *)right)->declarations.items[0]->name->order;
    return (first > second) - (first < second);
}

/* Recomputes the locals among `nodes` that are not `done` yet. */
static void recompute_locals(struct site *site, snippet *to, node_list nodes, struct table *done) {
    node_list locals = {0};
    VECTOR_EACH (node, nodes)
        if ((*node)->kind == NODE_LOCAL)
            VECTOR_PUSH(site->arena, locals, *node);
    if (locals.count)
        qsort(locals.items, locals.count, sizeof(void *), by_position);
    VECTOR_EACH (node, locals) {
        VECTOR_EACH (declaration, (*node)->declarations) {
            /* The names of a structured binding share one declarator. */
            const void *identity = (*declaration)->kind == DECLARATION_TYPE ? (void *)(*declaration)->statement
                                   : (*declaration)->kind == DECLARATION_VARIABLE
                                       ? (void *)(*declaration)->declarator.first
                                       : *declaration;
            void **slot = table_slot(done, &identity, sizeof identity);
            if (*slot)
                continue;
            *slot = *declaration;
            snippet behind = {0};
            copy_guard(site, to, &behind, (*declaration)->name->branch, site->place->branch);
            copy_declaration(site, to, *node, *declaration);
            snippet_add_snippet(site->arena, to, behind);
        }
    }
}

static void check_requirement(struct site *site, snippet *to, const struct requirement *requirement) {
    struct text message = {.arena = site->arena};
    snippet behind = {0};
    text_add_quoted(&message, arena_format(site->arena, "requires %s", span_text(site->arena, requirement->condition)));
    copy_guard(site, to, &behind, requirement->condition.first->branch, site->place->branch);
    add_text(site, to, requirement->is_debug_only ? "\n#ifndef NDEBUG\nif (!(" : "if (!(");
    copy_varied(site, to, requirement->condition, at_site);
    add_text(site, to,
             arena_format(site->arena, ")) return %s;%s", text_string(&message),
                          requirement->is_debug_only ? "\n#endif\n" : ""));
    snippet_add_snippet(site->arena, to, behind);
}

/* Each requirement comes as early as it can, since it may be what keeps a later local from dividing by zero. */
static snippet plan_locals(struct site *site, bool checks_requirements) {
    snippet code = {0};
    struct table done = {.arena = site->arena};
    for (size_t index = 0; index < site->targets.count; index++)
        declare_param(site, &code, index);
    VECTOR_EACH (requirement, site->requirements) {
        if (!checks_requirements)
            break;
        recompute_locals(site, &code, graph_reach(site, requirement->node, node_is_dependent), &done);
        check_requirement(site, &code, requirement);
    }
    recompute_locals(site, &code, site->used, &done);
    return code;
}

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

static void plan_replacement(struct site *site) {
    struct plan_site *plan = site->plan;
    const struct directive *directive = site->directive;
    plan->kernel = site->launch.kernel->text;
    plan->name = span_is_empty(directive->name) ? plan->kernel : directive->name.first->symbol->text;
    plan->statement = site->place->where;
    plan->statement.end = copy_insertion_point(site, directive->site->semicolon).end;
    VECTOR_EACH (line, directive->lines) {
        struct location where = (*line)->where;
        where.end = copy_insertion_point(site, (*line)->partner).end;
        VECTOR_PUSH(site->arena, plan->directive_lines, where);
    }
    const struct branch *branch = directive->lines.items[0]->branch;
    if (!branch_encloses(branch, site->place->branch))
        plan->enabling_macro = copy_branch_marker(site, branch);
}

static bool borrows_ceil_div(struct site *site) {
    const struct symbol *symbol = symbols_intern(site->unit->symbols, "ceil_div", 8);
    bool is_used = false, is_own = symbol->macros.count || scope_lookup(symbol, site->place) ||
                                   span_mentions(site->directive->site->span, symbol->text);
    VECTOR_EACH (declaration, symbol->globals)
        is_own |= !(*declaration)->is_in_namespace && (*declaration)->name->order < site->place->order;
    VECTOR_EACH (line, site->directive->lines)
        is_used |= span_mentions(line_operands(*line), symbol->text);
    return is_used && !is_own;
}

void dispatch_plan(struct site *site) {
    struct plan_site *plan = site->plan;
    const struct launch *launch = &site->launch;
    plan_replacement(site);
    plan->borrows_ceil_div = borrows_ceil_div(site);
    plan->macros = copy_macros(site, site->place, true);
    plan->locals = plan_locals(site, false);
    plan->checked_locals = plan_locals(site, true);
    plan->kernel_name = copy_verbatim(site, launch->name);
    plan->template_arguments.written = copy_verbatim(site, launch->template_arguments);
    copy_varied(site, &plan->template_arguments.varied, launch->template_arguments, at_site);
    plan->grid = plan_geometry(site, GEOMETRY_GRID);
    plan->block = plan_geometry(site, GEOMETRY_BLOCK);
    plan->shared = plan_geometry(site, GEOMETRY_SHARED);
    plan->stream.written = copy_verbatim(site, launch->stream);
    VECTOR_EACH (argument, launch->arguments)
        VECTOR_PUSH(site->arena, plan->arguments, plan_argument(site, *argument));
    plan_sections(site);
    plan_reference(site);
    plan->is_exact = site->directive->tolerance.is_exact;
    plan->absolute_tolerance = site->directive->tolerance.absolute;
    plan->relative_tolerance = site->directive->tolerance.relative;
}
