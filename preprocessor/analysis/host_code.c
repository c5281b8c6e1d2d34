/* Plans what comes before a variant's launch on the host: its params, the locals to recompute, and its requirements. */
#include "analysis/clones.h"

#include <stdlib.h>

static const struct viewpoint at_site = {.is_at_site = true};

static void add_text(struct site *site, snippet *to, const char *text) {
    snippet_add_text(site->arena, to, text);
}

static void declare_param(struct site *site, snippet *to, size_t index) {
    const struct plan_param *param = &site->plan->params.items[index];
    const struct param_target *target = &site->targets.items[index];
    bool is_declared = target->local || target->name->symbol->globals.count;
    if (param->kind == PARAM_MACRO || param->kind == PARAM_UNROLL || param->kind == PARAM_BLOCK ||
        (param->kind == PARAM_CONSTANT && is_declared && !target->local))
        return;
    bool is_enumerator = target->local && target->local->kind == DECLARATION_ENUMERATOR;
    const char *type = is_declared
                           ? arena_format(site->arena, "gputune::plain<decltype(%s%s)>", is_enumerator ? "+" : "",
                                          param->original ? param->original : param->name)
                           : param_number_type(param);
    /* A plain `const` is as good for an integer, and the original's value of one need not be a constant. */
    bool is_constexpr =
        target->local && span_find(target->local->specifiers, "constexpr") && !copy_is_open(site, target->node);
    const char *qualifier = is_constexpr ? "constexpr" : param->kind == PARAM_VARIABLE ? "" : "const";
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

void nodes_sort_by_position(node_list nodes) {
    if (nodes.count)
        qsort(nodes.items, nodes.count, sizeof(void *), by_position);
}

/* Recomputes the locals among `nodes` that are not `done` yet. */
static void recompute_locals(struct site *site, snippet *to, node_list nodes, struct table *done) {
    node_list locals = {0};
    VECTOR_EACH (node, nodes)
        if ((*node)->kind == NODE_LOCAL || ((*node)->kind == NODE_GLOBAL && copy_is_open(site, *node)))
            VECTOR_PUSH(site->arena, locals, *node);
    nodes_sort_by_position(locals);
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
            if ((*node)->kind == NODE_LOCAL || !clones_copy_param(site, to, *node, *declaration))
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

struct plan_host_code host_code_plan(struct site *site) {
    struct plan_host_code code = {.macros = copy_macros(site, site->place, true)};
    code.locals = plan_locals(site, false);
    code.checked_locals = plan_locals(site, true);
    return code;
}
