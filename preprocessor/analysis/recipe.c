/* Plans a site's recipe: what compiling one of its variants depends on. */
#include "analysis/recipe.h"

node_list recipe_kernel_code(struct site *site) {
    struct node *root = graph_root(site);
    graph_use_node(site, root, site->kernel);
    graph_use_span(site, root, site->launch.template_arguments, true);
    VECTOR_EACH (param, site->directive->params)
        VECTOR_EACH (value, param->values)
            graph_use_span(site, root, value->value, false);
    VECTOR_EACH (function, symbols_intern(site->unit->symbols, "operator", 8)->globals)
        if ((*function)->statement && span_mentions((*function)->statement->span, "__device__"))
            graph_use_node(site, root, graph_operator(site, *function));
    return graph_reach(site, root, node_always);
}

bool kernel_is_template(const struct node *kernel) {
    VECTOR_EACH (declaration, kernel->declarations)
        if (!span_is_empty((*declaration)->template_head))
            return true;
    return false;
}

bool declaration_is_constant_memory(const struct declaration *variable) {
    return declaration_is_device_data(variable) && span_mentions(variable->specifiers, "__constant__");
}

const struct symbol *recipe_symbol_of(struct site *site, const struct plan_global *global) {
    return symbols_intern(site->unit->symbols, global->name, strlen(global->name));
}

static void mark_code_params(struct site *site, node_list reached) {
    VECTOR_EACH (node, reached)
        if ((*node)->kind == NODE_PARAM && param_is_compiled(&site->plan->params.items[(*node)->index]))
            site->plan->params.items[(*node)->index].shapes_code = true;
}

void recipe_plan(struct site *site) {
    struct plan_recipe *recipe = site->plan->recipe = ARENA_NEW(site->arena, struct plan_recipe);
    outline_plan(site);
    if (!site->plan->is_kernel_cloned)
        return;
    node_list code = recipe_kernel_code(site);
    mark_code_params(site, code);
    VECTOR_EACH (global, site->plan->globals)
        VECTOR_EACH (variable, recipe_symbol_of(site, global)->globals)
            if (declaration_is_constant_memory(*variable))
                VECTOR_PUSH(site->arena, recipe->constants, global->name);
    omissions_plan(site, code);
    struct site device_view = *site;
    device_view.varied = code;
    recipe->lean_clones = clones_of(&device_view);
    recipe->has_lean_source = omissions_are_harmless(site, code) &&
                              (!kernel_is_template(site->kernel) || (recipe->instance = instance_plan(site)));
}
