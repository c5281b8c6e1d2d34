/* Refuses the locals that a site needs and that cannot be computed again for each variant. */
#include "analysis/effects.h"

/* An assignment after the launch matters only if a loop brings it round again. */
static struct token *end_of_interest(const struct site *site, const struct declaration *local) {
    struct token *end = site->place;
    for (const struct scope *scope = site->place->scope; scope; scope = scope->parent) {
        if (scope->kind == SCOPE_LOOP)
            end = scope->span.end;
        if (scope == local->scope)
            break;
    }
    return end;
}

static struct span assigned_value(struct token *assignment) {
    struct token *end = assignment->next;
    while (end->kind != TOKEN_END && !token_closes(end) && !token_among(end, "; ,"))
        end = token_skip(end);
    return (struct span){assignment->next, token_among(assignment, "++ --") ? assignment->next : end};
}

/* The call of which `use`, or its address, is a whole argument; or an empty span. */
static struct span call_given(struct token *use) {
    struct token *before = token_is(use->previous, "&") ? use->previous->previous : use->previous, *close = use->next;
    if (!token_among(before, "( ,") || !token_among(close, ") ,"))
        return (struct span){0};
    while (close->kind != TOKEN_END && !token_closes(close) && !token_is(close, ";"))
        close = token_skip(close);
    bool is_call = token_is(close, ")") && close->partner->previous->kind == TOKEN_NAME;
    return is_call ? (struct span){close->partner, close->next} : (struct span){0};
}

/* As by `cudaMalloc(&pointer, ...)`, or by `choose_grid(n, TILE, grid)` where `grid` has no value yet. */
static bool is_set_by_call(struct site *site, const struct node *node, struct token *use, bool has_value) {
    struct span call = call_given(use);
    bool is_address = token_is(use->previous, "&");
    if (span_is_empty(call))
        return false;
    return node->is_dependent ? is_address : (is_address || !has_value) && graph_span_is_dependent(site, call);
}

/* In the program's own memory no canary shows that a variant needs more. A requirement shows that the user has seen it.
 */
static void check_allocation(struct site *site, const struct declaration *pointer) {
    for (struct token *use = pointer->name; use->order < site->place->order && !site->directive->requirements.count;
         use = use->next) {
        if (use->symbol != pointer->name->symbol || !token_is(use->previous, "&"))
            continue;
        struct token *open = use->previous->previous;
        open = token_is(open, ")") ? open->partner->previous : open;
        if (token_is(open, "(") && string_starts_with(open->previous->symbol->text, "cudaMalloc") &&
            graph_span_is_dependent(site, token_inside(open))) {
            report_error(
                site->unit->diagnostics, use->where,
                "the size of '%s' depends on a param, and a variant of the region could overrun it; allocate it inside "
                "the region or for the largest value, or say with require() which values fit",
                use->symbol->text);
            report_note(site->unit->diagnostics, site->place->where, "the region begins here");
        }
    }
}

static void check_assignments(struct site *site, const struct node *node) {
    const struct declaration *local = node->declarations.items[node->declarations.count - 1];
    if (local->kind != DECLARATION_VARIABLE || local->scope->kind == SCOPE_CLASS)
        return;
    if (local->is_indirect && !node->is_dependent) {
        if (site->plan->region)
            check_allocation(site, local);
        return;
    }
    const struct token *end = end_of_interest(site, local);
    bool has_value = !local->statement || local->is_array || !span_is_empty(local->initializer);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the walk meets `end` before the list ends
    for (struct token *use = local->name->next; use->order < end->order; use = use->next) {
        bool is_local = use->symbol == node->symbol && !(site->plan->region && span_holds(site->span, use)) &&
                        !name_is_foreign(use) && scope_lookup(use->symbol, use) == local;
        struct token *assignment = is_local ? assignment_at(use) : NULL;
        bool is_varied = assignment ? node->is_dependent || graph_span_is_dependent(site, assigned_value(assignment))
                                    : is_local && is_set_by_call(site, node, use, has_value);
        has_value |= is_local;
        if (!is_varied)
            continue;
        report_error(
            site->unit->diagnostics, use->where,
            "'%s' depends on a param and is assigned after its declaration, so gtpp cannot recompute it; "
            "%s",
            node->symbol->text,
            site->plan->region
                ? "give it its final value where it is declared, or widen the region to hold the declaration"
            : local->is_indirect
                ? "give it a type without the param, and cast it in the launch"
                : "give it its final value where it is declared, or override it with grid(), block() or shared()");
        report_note(site->unit->diagnostics, site->place->where,
                    arena_format(site->arena, "it is needed by this %s", site->noun));
        return;
    }
}

/* The declaration is repeated at the launch, where its names must still mean the same. */
static void check_not_shadowed(struct site *site, const struct declaration *local) {
    SPAN_EACH (token, local->initializer) {
        if (token->kind != TOKEN_NAME || name_is_foreign(token) || token_is(token->previous, "::"))
            continue;
        const struct declaration *meant = scope_lookup(token->symbol, token),
                                 *found = scope_lookup(token->symbol, site->place);
        const struct node *node = graph_resolve(site, token, (struct viewpoint){.is_at_site = true});
        bool is_own = meant && meant->name->order > local->name->order;
        if (found != meant && found && !is_own && !(node && node->is_dependent)) {
            report_error(site->unit->diagnostics, token->where,
                         "'%s' is recomputed at the %s, where '%s' means something else; rename one of them",
                         local->name->symbol->text, site->noun, token->symbol->text);
            report_note(site->unit->diagnostics, found->name->where, "this declaration hides it");
        }
    }
}

static bool is_captured_by_value(struct token *captures, const struct symbol *symbol) {
    SPAN_EACH (token, token_inside(captures))
        if (token->symbol == symbol)
            return !token_is(token->previous, "&");
    return token_is(captures->next, "=");
}

static struct token *first_assignment(const struct declaration *variable, struct token *from, const struct token *end) {
    for (struct token *use = from; use->order < end->order; use = use->next)
        if (use->symbol == variable->name->symbol && !name_is_foreign(use) &&
            scope_lookup(use->symbol, use) == variable && assignment_at(use))
            return use;
    return NULL;
}

/* A variant's lambda is made at the site, and would copy later values than the program's did. */
static void check_captures(struct site *site, const struct declaration *lambda) {
    struct span text = lambda->initializer;
    SPAN_EACH (token, text) {
        const struct declaration *variable = name_is_foreign(token) ? NULL : scope_lookup(token->symbol, token);
        if (!variable || variable->scope->kind == SCOPE_CLASS || variable->name->order >= lambda->name->order ||
            !is_captured_by_value(text.first, token->symbol))
            continue;
        const struct token *assignment = first_assignment(variable, text.end, end_of_interest(site, lambda));
        if (!assignment)
            continue;
        report_error(site->unit->diagnostics, assignment->where,
                     "'%s' changes after '%s' has copied it, and that lambda depends on a param; declare the lambda "
                     "after the change, or capture by reference",
                     token->symbol->text, lambda->name->symbol->text);
        return;
    }
}

/* Making a lambda runs only its captures. A region's trials undo what its body does. */
static struct span evaluated_part(const struct site *site, struct span initializer) {
    bool is_lambda = token_is(initializer.first, "[") && token_is(initializer.end->previous, "}");
    return site->plan->region && is_lambda ? (struct span){initializer.first, token_skip(initializer.first)}
                                           : initializer;
}

static void check_dependent_local(struct site *site, const struct declaration *local) {
    if (local->kind == DECLARATION_FUNCTION ||
        (local->scope->kind == SCOPE_CLASS && local->kind == DECLARATION_VARIABLE)) {
        report_error(site->unit->diagnostics, local->name->where,
                     "the %s uses member '%s', which depends on a param and cannot be recomputed; %s", site->noun,
                     local->name->symbol->text,
                     site->plan->region ? "make it a local or a free function"
                                        : "compute it in a local, or override it with grid(), block() or shared()");
    } else if (!span_is_empty(local->initializer)) {
        check_repeatable(site, evaluated_part(site, local->initializer),
                         arena_format(site->arena, "'%s' depends on a param and", local->name->symbol->text));
        check_not_shadowed(site, local);
        if (token_is(local->initializer.first, "["))
            check_captures(site, local);
    }
}

void locals_check(struct site *site) {
    struct node *root = graph_root(site);
    graph_use_node(site, root, site->root);
    for (enum geometry part = 0; part < GEOMETRY_COUNT; part++)
        graph_use_span(site, root, geometry_of_variants(site, part), true);
    node_list reached = graph_reach(site, root, node_always);
    VECTOR_EACH (node, reached)
        if ((*node)->kind == NODE_LOCAL)
            check_assignments(site, *node);
    VECTOR_EACH (node, site->varied)
        if ((*node)->kind == NODE_LOCAL)
            VECTOR_EACH (declaration, (*node)->declarations)
                check_dependent_local(site, *declaration);
}
