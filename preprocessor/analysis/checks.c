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
    VECTOR_EACH (key, site->directive->keys)
        check_repeatable(site, *key, "a key");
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
    graph_use_span(site, root, site->span, true);
    node_list nearby = graph_reach(site, root, node_always);
    struct suggestion suggestion = {.wanted = target->name->symbol->text};
    const struct token *hidden = NULL;
    VECTOR_EACH (node, nearby) {
        offer_name(&suggestion, *node);
        hidden = hidden || (*node)->kind != NODE_GLOBAL ? hidden : find_in_node(*node, suggestion.wanted);
    }
    if (hidden && scope_lookup(hidden->symbol, hidden->next)) {
        report_error(
            site->unit->diagnostics, target->name->where,
            "the %s never uses param '%s'; a param cannot set a parameter or a variable of the code that it calls, "
            "so name what is passed there, or make it a constant",
            site->noun, suggestion.wanted);
        report_note(site->unit->diagnostics, hidden->where, "that name is declared here");
    } else if (suggestion.best && site->plan->params.items[target->node->index].kind == PARAM_NEW)
        report_error(site->unit->diagnostics, target->name->where, "the %s never uses param '%s'; did you mean '%s'?",
                     site->noun, suggestion.wanted, suggestion.best);
    else
        report_error(site->unit->diagnostics, target->name->where, "the %s never uses param '%s'; use it %s",
                     site->noun, suggestion.wanted,
                     site->plan->region ? "in the region, or in a free function that it calls"
                                        : "in the kernel or the launch, or in block(), grid() or shared()");
}

static void check_params_are_used(struct site *site) {
    VECTOR_EACH (target, site->targets) {
        enum param_kind kind = site->plan->params.items[target->node->index].kind;
        bool is_used = kind == PARAM_BLOCK || kind == PARAM_UNROLL;
        VECTOR_EACH (node, site->used)
            is_used |= *node == target->node;
        if (!is_used)
            report_unused(site, target);
    }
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
                     "gtpp cannot give each variant its own global '%s'; make it const, or a local beside the %s",
                     node->symbol->text, site->noun);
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
                 "trials; put braces around the launch to make it a region, which is tuned in place");
    report_note(site->unit->diagnostics, read->where, "it is used here");
}

static void check_no_reference_parameters(struct site *site) {
    VECTOR_EACH (declaration, site->kernel->declarations) {
        struct token *reference =
            declaration_is_kernel(*declaration) ? span_find(token_inside((*declaration)->parameters), "& &&") : NULL;
        if (reference) {
            report_error(site->unit->diagnostics, reference->where,
                         "gtpp cannot tune a kernel that takes a reference; pass a pointer, or put braces around the "
                         "launch to make it a region");
            return;
        }
    }
}

bool checks_pass(struct site *site) {
    const struct diagnostics *diagnostics = site->unit->diagnostics;
    size_t earlier_errors = diagnostics->error_count;
    locals_check(site);
    VECTOR_EACH (node, site->varied)
        if ((*node)->kind == NODE_GLOBAL)
            check_global(site, *node);
    /* A param that reaches the site only through something refused above would be reported twice. */
    if (diagnostics->error_count == earlier_errors)
        check_params_are_used(site);
    check_expressions(site);
    if (site->plan->region) {
        region_check(site);
    } else {
        check_no_textures(site);
        check_no_reference_parameters(site);
    }
    return diagnostics->error_count == earlier_errors;
}
