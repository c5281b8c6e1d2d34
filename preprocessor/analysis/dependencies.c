/* Roots the graph at what a variant is made of, and finds all that must vary with the params. */
#include "analysis/graph.h"

struct span geometry_of_variants(const struct site *site, enum geometry part) {
    struct span override = site->directive->overrides[part];
    return span_is_empty(override) ? site->launch.geometry[part] : override;
}

static struct requirement make_requirement(struct site *site, struct span condition, bool is_debug_only) {
    struct requirement requirement = {condition, graph_root(site), is_debug_only};
    graph_use_span(site, requirement.node, condition, true);
    return requirement;
}

static void add_assertion(struct site *site, const struct statement *statement) {
    struct token *keyword = statement->span.first;
    span_list arguments = span_split_expressions(site->arena, token_inside(keyword->next));
    if (keyword->order > site->place->order || !arguments.count || expression_side_effect(arguments.items[0]))
        return;
    struct requirement requirement = make_requirement(site, arguments.items[0], token_is(keyword, "assert"));
    if (requirement.node->is_dependent)
        VECTOR_PUSH(site->arena, site->requirements, requirement);
}

static void add_requirements(struct site *site) {
    VECTOR_EACH (condition, site->directive->requirements)
        VECTOR_PUSH(site->arena, site->requirements, make_requirement(site, *condition, false));
    for (const struct scope *scope = site->place->scope; scope && scope->kind != SCOPE_CLASS; scope = scope->parent)
        VECTOR_EACH (assertion, scope->assertions)
            add_assertion(site, *assertion);
}

static bool takes_cloned_type(struct site *site, const struct declaration *function) {
    SPAN_EACH (token, token_inside(function->parameters))
        VECTOR_EACH (node, site->varied)
            if ((*node)->symbol == token->symbol && (*node)->kind == NODE_GLOBAL && (*node)->is_dependent &&
                (*node)->declarations.items[0]->members)
                return true;
    return false;
}

/* A cloned class needs its own overloads of the free operators. */
static void add_operators(struct site *site) {
    VECTOR_EACH (function, symbols_intern(site->unit->symbols, "operator", 8)->globals)
        if ((*function)->parameters && takes_cloned_type(site, *function))
            graph_use_node(site, site->root, graph_operator(site, *function));
    site->varied = graph_reach(site, site->root, node_is_dependent);
}

static void use_launch(struct site *site) {
    const struct launch *launch = &site->launch;
    site->kernel = graph_global(site, launch->kernel);
    graph_use_node(site, site->root, site->kernel);
    graph_use_span(site, site->root, launch->template_arguments, true);
    /* Instances would do without a clone, but its suffix is how a message from ptxas is traced to its variant. */
    if (graph_span_is_dependent(site, launch->template_arguments))
        graph_make_dependent(site, site->kernel);
    for (enum geometry part = 0; part < GEOMETRY_COUNT; part++)
        if (!span_is_empty(site->directive->overrides[part]) || graph_span_is_dependent(site, launch->geometry[part]))
            graph_use_span(site, site->root, geometry_of_variants(site, part), true);
    VECTOR_EACH (argument, launch->arguments)
        if (graph_span_is_dependent(site, *argument))
            graph_use_span(site, site->root, *argument, true);
}

void dependencies_find(struct site *site) {
    graph_create(site);
    site->root = graph_root(site);
    if (site->plan->region)
        graph_use_span(site, site->root, site->span, true);
    else
        use_launch(site);
    site->used = graph_reach(site, site->root, node_is_dependent);

    add_requirements(site);
    VECTOR_EACH (requirement, site->requirements)
        graph_use_node(site, site->root, requirement->node);
    site->varied = graph_reach(site, site->root, node_is_dependent);
    add_operators(site);
}
