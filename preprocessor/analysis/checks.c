/* Refuses what cannot be varied soundly, each time with the way out. */
#include "analysis/effects.h"

static const char texture_reads[] = "tex1D tex1Dfetch tex2D tex3D tex1DLayered tex2DLayered tex2Dgather tex1DLod "
                                    "tex2DLod tex3DLod tex1DGrad tex2DGrad tex3DGrad texCubemap texCubemapLayered "
                                    "surf1Dread surf2Dread surf3Dread surf1Dwrite surf2Dwrite surf3Dwrite "
                                    "surf2DLayeredread surf2DLayeredwrite";

bool declaration_is_device_data(const struct declaration *declaration) {
    return declaration->kind == DECLARATION_VARIABLE &&
           span_mentions(declaration->specifiers, "__device__ __constant__ __managed__") &&
           !span_mentions(declaration->specifiers, "__shared__");
}

static struct token *find_anywhere(struct span span, const char *words) {
    SPAN_EACH (token, span)
        if (token_among(token, words))
            return token;
    return NULL;
}

/* The first of `words` in the node's declarations or definitions, or null. */
static struct token *find_in_node(const struct node *node, const char *words) {
    struct token *found = NULL;
    VECTOR_EACH (declaration, node->declarations)
        if (!found && (*declaration)->statement)
            found = find_anywhere((*declaration)->statement->span, words);
    if (node->kind == NODE_MACRO)
        VECTOR_EACH (macro, node->symbol->macros)
            found = found ? found : find_anywhere((*macro)->body, words);
    return found;
}

static void check_expressions(struct site *site) {
    for (enum geometry part = 0; part < GEOMETRY_COUNT; part++)
        if (!span_is_empty(site->directive->overrides[part]) ||
            graph_span_is_dependent(site, site->launch.geometry[part]))
            check_repeatable(site, geometry_of_variants(site, part), "this part of the launch");
    VECTOR_EACH (argument, site->launch.arguments)
        if (graph_span_is_dependent(site, *argument))
            check_repeatable(site, *argument, "this argument");
    VECTOR_EACH (condition, site->directive->requirements)
        check_repeatable(site, *condition, "a requirement");
    struct token *effect = expression_side_effect(site->directive->reference);
    if (effect)
        report_error(site->unit->diagnostics, effect->where, "the arguments of a reference must have no side effect");
}

static void offer_name(struct suggestion *suggestion, const struct node *node) {
    if (node->symbol && node->kind != NODE_PARAM)
        suggestion_offer(suggestion, node->symbol->text);
}

static void report_unused(struct site *site, const struct param_target *target) {
    struct node *root = graph_root(site);
    graph_use_span(site, root, site->directive->site->span, true);
    node_list nearby = graph_reach(site, root, node_always);
    struct suggestion suggestion = {.wanted = target->name->symbol->text};
    VECTOR_EACH (node, nearby)
        offer_name(&suggestion, *node);
    if (suggestion.best && site->plan->params.items[target->node->index].kind == PARAM_NEW)
        report_error(site->unit->diagnostics, target->name->where,
                     "the launch never uses param '%s'; did you mean '%s'?", suggestion.wanted, suggestion.best);
    else
        report_error(
            site->unit->diagnostics, target->name->where,
            "the launch never uses param '%s'; use it in the kernel or the launch, or in block(), grid() or shared()",
            suggestion.wanted);
}

static void check_params_are_used(struct site *site) {
    VECTOR_EACH (target, site->targets) {
        bool is_used = false;
        VECTOR_EACH (node, site->used)
            is_used |= *node == target->node;
        if (!is_used)
            report_unused(site, target);
    }
}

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

static void check_assignments(struct site *site, const struct node *node) {
    const struct declaration *local = node->declarations.items[node->declarations.count - 1];
    if (local->kind != DECLARATION_VARIABLE || local->scope->kind == SCOPE_CLASS ||
        (local->is_indirect && !node->is_dependent))
        return;
    const struct token *end = end_of_interest(site, local);
    bool has_value = !local->statement || local->is_array || !span_is_empty(local->initializer);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the walk meets `end` before the list ends
    for (struct token *use = local->name->next; use->order < end->order; use = use->next) {
        bool is_local = use->symbol == node->symbol && !name_is_foreign(use) && scope_lookup(use->symbol, use) == local;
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
            local->is_indirect
                ? "give it a type without the param, and cast it in the launch"
                : "give it its final value where it is declared, or override it with grid(), block() or shared()");
        report_note(site->unit->diagnostics, site->place->where, "it is needed by this launch");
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
                         "'%s' is recomputed at the launch, where '%s' means something else; rename one of them",
                         local->name->symbol->text, token->symbol->text);
            report_note(site->unit->diagnostics, found->name->where, "this declaration hides it");
        }
    }
}

static void check_dependent_local(struct site *site, const struct declaration *local) {
    if (local->kind == DECLARATION_FUNCTION ||
        (local->scope->kind == SCOPE_CLASS && local->kind == DECLARATION_VARIABLE)) {
        report_error(site->unit->diagnostics, local->name->where,
                     "the launch uses member '%s', which depends on a param and cannot be recomputed; "
                     "compute it in a local, or override it with grid(), block() or shared()",
                     local->name->symbol->text);
    } else if (!span_is_empty(local->initializer)) {
        check_repeatable(site, local->initializer,
                         arena_format(site->arena, "'%s' depends on a param and", local->name->symbol->text));
        check_not_shadowed(site, local);
    }
}

static void check_locals(struct site *site) {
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

static const struct scope *function_around(const struct token *token) {
    const struct scope *scope = token->scope;
    if (!scope || scope->kind < SCOPE_BLOCK)
        return NULL;
    while (scope && scope->kind != SCOPE_FUNCTION)
        scope = scope->parent;
    return scope;
}

static bool declares_mutable_state(struct token *keyword) {
    struct span specifiers = {keyword, keyword};
    while (specifiers.first->previous->kind == TOKEN_KEYWORD)
        specifiers.first = specifiers.first->previous;
    while (specifiers.end->kind <= TOKEN_KEYWORD)
        specifiers.end = specifiers.end->next;
    return !span_mentions(specifiers, "const constexpr __shared__");
}

static void check_static_locals(struct site *site, const struct node *node, const struct declaration *declaration) {
    SPAN_EACH (token, declaration->statement->span) {
        const struct scope *function = token_is(token, "static") ? function_around(token) : NULL;
        if (function && declares_mutable_state(token) &&
            (node->is_dependent || span_mentions(function->head, "__device__ __global__")))
            report_error(
                site->unit->diagnostics, token->where,
                "variants cannot share this static variable with the original; declare it outside the function");
    }
}

static void check_global(struct site *site, const struct node *node) {
    const struct declaration *first = node->declarations.items[0];
    bool has_body = false;
    VECTOR_EACH (declaration, node->declarations) {
        has_body |= (*declaration)->has_body || (*declaration)->kind != DECLARATION_FUNCTION;
        check_static_locals(site, node, *declaration);
    }
    bool is_variable_param = false;
    VECTOR_EACH (target, site->targets)
        is_variable_param |=
            target->name->symbol == node->symbol && !target->local && first->kind == DECLARATION_VARIABLE;
    if (node->is_dependent && !has_body)
        report_error(site->unit->diagnostics, first->name->where,
                     "'%s' depends on a param but is defined in another file; move its definition here or to a header",
                     node->symbol->text);
    else if (is_variable_param || (node->is_shared_despite_params && !declaration_is_device_data(first)))
        report_error(site->unit->diagnostics, first->name->where,
                     "gtpp cannot give each variant its own global '%s'; make it const, or a local beside the launch",
                     node->symbol->text);
    else if (declaration_is_device_data(first) && !span_is_empty(first->template_head))
        report_error(site->unit->diagnostics, first->name->where,
                     "gtpp cannot copy the variable template '%s' for trials; use a plain variable",
                     node->symbol->text);
}

static void check_no_textures(struct site *site) {
    node_list reached = graph_reach(site, site->kernel, node_never);
    struct token *read = find_in_node(site->kernel, texture_reads);
    VECTOR_EACH (node, reached)
        read = read ? read : find_in_node(*node, texture_reads);
    if (!read)
        return;
    report_error(site->unit->diagnostics, site->place->where,
                 "this kernel uses a texture or a surface, whose handle means nothing in the process that runs the "
                 "trials; read the data through a pointer instead");
    report_note(site->unit->diagnostics, read->where, "it is used here");
}

static void check_no_reference_parameters(struct site *site) {
    VECTOR_EACH (declaration, site->kernel->declarations) {
        struct token *reference =
            declaration_is_kernel(*declaration) ? span_find(token_inside((*declaration)->parameters), "& &&") : NULL;
        if (reference) {
            report_error(site->unit->diagnostics, reference->where,
                         "gtpp cannot tune a kernel that takes a reference; pass a pointer");
            return;
        }
    }
}

bool checks_pass(struct site *site) {
    const struct diagnostics *diagnostics = site->unit->diagnostics;
    size_t earlier_errors = diagnostics->error_count;
    check_locals(site);
    VECTOR_EACH (node, site->varied)
        if ((*node)->kind == NODE_GLOBAL)
            check_global(site, *node);
    /* A param that reaches the launch only through something refused above would be reported twice. */
    if (diagnostics->error_count == earlier_errors)
        check_params_are_used(site);
    check_expressions(site);
    check_no_textures(site);
    check_no_reference_parameters(site);
    return diagnostics->error_count == earlier_errors;
}
