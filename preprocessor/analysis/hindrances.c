/* Whether a site's variants can be modules of their own. */
#include "analysis/recipe.h"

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

static node_list reach_of(struct site *site, struct span span) {
    struct node *root = graph_root(site);
    graph_use_span(site, root, span, true);
    return root->is_dependent ? graph_reach(site, root, node_always) : (node_list){0};
}

static bool may_vary_type(struct site *site, struct span span) {
    node_list reached = reach_of(site, span);
    VECTOR_EACH (node, reached) {
        if ((*node)->kind == NODE_PARAM)
            VECTOR_EACH (value, site->plan->params.items[(*node)->index].values)
                if (value->is_identifier)
                    return true;
        VECTOR_EACH (declaration, (*node)->declarations)
            if ((*node)->is_dependent && (*declaration)->kind == DECLARATION_TYPE)
                return true;
    }
    return false;
}

/* A template's parameter has no statement. */
static bool mixes_param_and_instance(struct site *site, struct span argument) {
    node_list reached = reach_of(site, argument);
    VECTOR_EACH (node, reached)
        if ((*node)->kind == NODE_LOCAL && !(*node)->declarations.items[0]->statement)
            return true;
    return false;
}

static bool is_in_template(const struct site *site) {
    for (const struct scope *scope = site->place->scope; scope; scope = scope->parent)
        if (token_is(scope->span.first, "template"))
            return true;
    return false;
}

static bool has_fixed_instances(const struct node *kernel) {
    VECTOR_EACH (declaration, kernel->declarations) {
        struct span head = (*declaration)->template_head;
        if (span_is_empty(head) ? span_find((*declaration)->specifiers, "template") != NULL
                                : token_is(head.first->next->next, ">"))
            return true;
    }
    return false;
}

/* The library knows a variant's kernel among the clone's instances and overloads by what it shares with the original.
 */
static bool has_unclear_instance(struct site *site) {
    struct span given = site->launch.template_arguments;
    bool has_choice = kernel_is_template(site->kernel) || site->kernel->declarations.count > 1;
    VECTOR_EACH (argument, site->launch.arguments)
        if (has_choice && may_vary_type(site, *argument))
            return true;
    if (span_is_empty(given) || !graph_span_is_dependent(site, given))
        return false;
    span_list arguments = span_split_expressions(site->arena, (struct span){given.first->next, given.end->previous});
    VECTOR_EACH (argument, arguments)
        if (mixes_param_and_instance(site, *argument) || (is_in_template(site) && may_vary_type(site, *argument)))
            return true;
    return has_fixed_instances(site->kernel);
}

static bool launches_kernels(const struct declaration *declaration) {
    SPAN_EACH (token, declaration_extent(declaration).parts[0])
        if (token_is(token, "<<<") && is_in_device_code(token))
            return true;
    return false;
}

static bool is_mutable(const struct declaration *variable) {
    bool is_const = span_find(variable->specifiers, "const constexpr") && !variable->is_indirect;
    return declaration_is_device_data(variable) && !declaration_is_constant_memory(variable) && !is_const;
}

static const char *name_variable(struct site *site, const char *name) {
    return arena_format(site->arena, "the kernel reaches the device variable '%s'", name);
}

/* A module has its own copy of each variable, and only constant memory can be copied to it before a launch. */
static const char *hindrance_in_data(struct site *site) {
    VECTOR_EACH (global, site->plan->globals) {
        if (global->is_guess)
            return "the kernel may reach device variables that a macro or a system header declares";
        VECTOR_EACH (variable, recipe_symbol_of(site, global)->globals)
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
    if (has_unclear_instance(site))
        return "the kernel's instances cannot be told apart by their names";
    node_list code = recipe_kernel_code(site);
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
