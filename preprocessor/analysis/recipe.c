/* Whether a site's variants can be modules of their own, and what compiling one then depends on. */
#include "analysis/graph.h"

static node_list kernel_code_of(struct site *site) {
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

static bool names_varied_argument(struct site *site, const struct declaration *kernel) {
    struct span head = kernel->template_head, given = site->launch.template_arguments;
    if (span_is_empty(head) || span_is_empty(given))
        return false;
    span_list parameters = span_split_types(site->arena, (struct span){head.first->next->next, head.end->previous});
    span_list arguments = span_split_expressions(site->arena, (struct span){given.first->next, given.end->previous});
    bool may_be_varied = false; /* a default may be made of the arguments before it */
    for (size_t index = 0; index < parameters.count; index++) {
        struct span parameter = parameters.items[index];
        struct token *equals = span_find(parameter, "="), *name = (equals ? equals : parameter.end)->previous;
        bool is_varied =
            index < arguments.count ? graph_span_is_dependent(site, arguments.items[index]) : equals && may_be_varied;
        if (is_varied && span_mentions(token_inside(kernel->parameters), name->symbol->text))
            return true;
        may_be_varied |= is_varied;
    }
    return false;
}

/* An outline packs the arguments for the kernel as it is written. */
static bool has_varied_signature(struct site *site) {
    VECTOR_EACH (kernel, site->kernel->declarations) {
        if (!declaration_is_kernel(*kernel))
            continue;
        struct node *root = graph_root(site);
        graph_use_span(site, root, token_inside((*kernel)->parameters), false);
        if (root->is_dependent || names_varied_argument(site, *kernel))
            return true;
    }
    return false;
}

static bool launches_kernels(const struct declaration *declaration) {
    SPAN_EACH (token, declaration_extent(declaration).parts[0])
        if (token_is(token, "<<<") && is_in_device_code(token))
            return true;
    return false;
}

static bool is_constant_memory(const struct declaration *variable) {
    return declaration_is_device_data(variable) && span_mentions(variable->specifiers, "__constant__");
}

static bool is_mutable(const struct declaration *variable) {
    bool is_const = span_find(variable->specifiers, "const constexpr") && !variable->is_indirect;
    return declaration_is_device_data(variable) && !is_constant_memory(variable) && !is_const;
}

static const struct symbol *symbol_of(struct site *site, const struct plan_global *global) {
    return symbols_intern(site->unit->symbols, global->name, strlen(global->name));
}

static const char *name_variable(struct site *site, const char *name) {
    return arena_format(site->arena, "the kernel reaches the device variable '%s'", name);
}

/* A module has its own copy of each variable, and only constant memory can be copied to it before a launch. */
static const char *hindrance_in_data(struct site *site) {
    VECTOR_EACH (global, site->plan->globals) {
        if (global->is_guess)
            return "the kernel may reach device variables that a macro or a system header declares";
        VECTOR_EACH (variable, symbol_of(site, global)->globals)
            if (is_mutable(*variable) || span_find((*variable)->specifiers, "extern"))
                return name_variable(site, global->name);
    }
    return NULL;
}

const char *recipe_hindrance(struct site *site) {
    if (site->plan->region)
        return "this is a region";
    if (!site->plan->is_kernel_cloned)
        return NULL;
    if (site->plan->calls_external_code)
        return "the kernel calls code in another file";
    if (has_varied_signature(site))
        return "the kernel's parameters depend on a param";
    node_list code = kernel_code_of(site);
    VECTOR_EACH (node, code) {
        VECTOR_EACH (declaration, (*node)->declarations) {
            if (is_mutable(*declaration)) /* a template's, which the site's globals lack, too */
                return name_variable(site, (*declaration)->name->symbol->text);
            if (launches_kernels(*declaration))
                return "the kernel launches kernels";
        }
    }
    return hindrance_in_data(site);
}

static bool is_template(const struct node *kernel) {
    VECTOR_EACH (declaration, kernel->declarations)
        if (!span_is_empty((*declaration)->template_head))
            return true;
    return false;
}

static void mark_code_params(struct site *site, node_list reached) {
    VECTOR_EACH (node, reached)
        if ((*node)->kind == NODE_PARAM && param_is_compiled(&site->plan->params.items[(*node)->index]))
            site->plan->params.items[(*node)->index].shapes_code = true;
}

/* The type of an argument may choose the instance or the overload, but a mere number cannot. */
static void mark_params_that_choose(struct site *site) {
    struct node *root = graph_root(site);
    VECTOR_EACH (argument, site->launch.arguments)
        graph_use_span(site, root, *argument, true);
    node_list reached = graph_reach(site, root, node_is_dependent), choosing = {0};
    VECTOR_EACH (node, reached)
        if (!(*node)->is_open)
            VECTOR_PUSH(site->arena, choosing, *node);
    mark_code_params(site, choosing);
}

void recipe_plan(struct site *site) {
    struct plan_recipe *recipe = site->plan->recipe = ARENA_NEW(site->arena, struct plan_recipe);
    outline_plan(site);
    if (!site->plan->is_kernel_cloned)
        return;
    node_list code = kernel_code_of(site);
    mark_code_params(site, code);
    if (is_template(site->kernel) || site->kernel->declarations.count > 1)
        mark_params_that_choose(site);
    VECTOR_EACH (global, site->plan->globals)
        VECTOR_EACH (variable, symbol_of(site, global)->globals)
            if (is_constant_memory(*variable))
                VECTOR_PUSH(site->arena, recipe->constants, global->name);
    omissions_plan(site, code);
    struct site device_view = *site;
    device_view.varied = code;
    recipe->lean_clones = clones_of(&device_view);
    recipe->has_lean_source = !is_template(site->kernel) || (recipe->instance = instance_plan(site));
}
