/* Plans a recipe's outlines: host code that works out any variant's launch from numbers given at run time. A param that
 * this code only calculates with is *open*. One that it needs as a constant, as in a type or an #if, has a case for
 * each value. */
#include "analysis/recipe.h"

enum { DEEPEST_MACRO = 4 };

static void close_params_of(struct site *site, struct node *node) {
    node_list reached = graph_reach(site, node, node_is_dependent);
    VECTOR_PUSH(site->arena, reached, node);
    VECTOR_EACH (each, reached)
        if ((*each)->kind == NODE_PARAM)
            site->plan->params.items[(*each)->index].is_open = false;
}

/* What the token makes a constant expression or a type of; empty if nothing. */
static struct span constant_context(struct token *token, struct span whole) {
    struct token *next = token->next;
    bool begins_lambda = token_is(token, "[") && token->partner && token_among(token->partner->next, "( {");
    if (begins_lambda || token_among(token, "# ##"))
        return whole;
    if (next == whole.end)
        return (struct span){0};
    if (token_among(token, "sizeof alignof decltype alignas static_assert constexpr") && token_is(next, "(") &&
        next->partner)
        return token_inside(next);
    bool has_angles = token_is(token, "<") && token != whole.first;
    return has_angles ? (struct span){next, token_skip_operand(token, whole.end)} : (struct span){0};
}

static struct span arguments_needed_as_constants(struct token *token, struct span whole, int depth);

static bool names_parameter(const struct macro *macro, struct span span) {
    SPAN_EACH (token, span)
        if (token->kind == TOKEN_NAME && span_find(macro->parameters, token->symbol->text))
            return true;
    return false;
}

static bool needs_constant_arguments(const struct macro *macro, int depth) {
    SPAN_EACH (token, macro->body)
        if (names_parameter(macro, constant_context(token, macro->body)) ||
            (depth && names_parameter(macro, arguments_needed_as_constants(token, macro->body, depth - 1))))
            return true;
    return false;
}

static struct span arguments_needed_as_constants(struct token *token, struct span whole, int depth) {
    VECTOR_EACH (macro, token->symbol->macros)
        if (token->next != whole.end && token_is(token->next, "(") && token->next->partner &&
            (*macro)->takes_arguments && needs_constant_arguments(*macro, depth))
            return token_inside(token->next);
    return (struct span){0};
}

static void close_params_in_contexts(struct site *site, struct span span, bool is_at_site) {
    struct node *root = graph_root(site);
    SPAN_EACH (token, span) {
        graph_use_span(site, root, constant_context(token, span), is_at_site);
        graph_use_span(site, root, arguments_needed_as_constants(token, span, DEEPEST_MACRO), is_at_site);
    }
    close_params_of(site, root);
}

static bool is_hidden_at_site(const struct site *site, struct span span) {
    SPAN_EACH (token, span)
        if (token->kind == TOKEN_NAME && scope_lookup(token->symbol, site->place))
            return true;
    return false;
}

/* An outline declares such a thing again, as a local. */
static bool is_mere_value(const struct site *site, const struct node *node, const struct declaration *declaration) {
    if (declaration->kind > DECLARATION_ENUMERATOR || declaration->is_array ||
        !span_is_empty(declaration->template_head))
        return false;
    if (node->kind == NODE_LOCAL)
        return !node_is_lambda(node);
    return declaration->kind != DECLARATION_VARIABLE && !declaration->is_in_namespace &&
           node->declarations.count == 1 && !is_hidden_at_site(site, declaration->declarator);
}

static void examine_node(struct site *site, struct node *node) {
    if (node->kind == NODE_CONDITIONAL)
        close_params_of(site, node);
    if (node->kind == NODE_MACRO)
        VECTOR_EACH (macro, node->symbol->macros)
            close_params_in_contexts(site, (*macro)->body, node->is_at_site);
    VECTOR_EACH (declaration, node->declarations) {
        if (!is_mere_value(site, node, *declaration))
            close_params_of(site, node);
        close_params_in_contexts(site, (*declaration)->specifiers, node->is_at_site);
        close_params_in_contexts(site, (*declaration)->declarator, node->is_at_site);
    }
}

static void use_operand(struct site *site, struct node *root, struct span operand) {
    graph_use_span(site, root, operand, true);
    close_params_in_contexts(site, operand, true);
}

static bool has_only_numbers(const struct plan_param *param) {
    VECTOR_EACH (value, param->values)
        if (!value->is_known)
            return false;
    return true;
}

/* A copy of the site that reaches what its geometry, arguments and requirements do, and not the kernel. */
static struct site host_view(struct site *site) {
    struct node *root = graph_root(site);
    for (enum geometry part = 0; part < GEOMETRY_COUNT; part++)
        if (!span_is_empty(site->directive->overrides[part]) ||
            graph_span_is_dependent(site, site->launch.geometry[part]))
            use_operand(site, root, geometry_of_variants(site, part));
    VECTOR_EACH (argument, site->launch.arguments)
        if (graph_span_is_dependent(site, *argument))
            use_operand(site, root, *argument);
    node_list used = graph_reach(site, root, node_is_dependent);
    VECTOR_EACH (requirement, site->requirements)
        use_operand(site, root, requirement->condition);
    node_list varied = graph_reach(site, root, node_is_dependent);
    VECTOR_EACH (node, varied) {
        if ((*node)->kind == NODE_PARAM && !has_only_numbers(&site->plan->params.items[(*node)->index]))
            close_params_of(site, *node);
        else if ((*node)->is_dependent && (*node)->kind != NODE_PARAM)
            examine_node(site, *node);
    }
    struct site view = *site;
    view.is_outline = true;
    view.used = used;
    view.varied = varied;
    return view;
}

static void mark_open(struct node *node) {
    if (node->is_open || !node->is_dependent)
        return;
    node->is_open = true;
    VECTOR_EACH (user, node->users)
        mark_open(*user);
}

void outline_plan(struct site *site) {
    VECTOR_EACH (param, site->plan->params)
        param->is_open = param_is_compiled(param);
    struct site view = host_view(site);
    for (size_t index = 0; index < site->targets.count; index++)
        if (site->plan->params.items[index].is_open)
            mark_open(site->targets.items[index].node);
    site->plan->recipe->outline = host_code_plan(&view);
    site->plan->recipe->outline_clones = clones_of(&view);
}
