/* The lean source has no site to instantiate a template kernel, so a function in the place of the site's own does. */
#include "analysis/copy.h"
#include "analysis/recipe.h"

static const struct viewpoint at_site = {.is_at_site = true};

static const struct statement *statement_around(const struct site *site) {
    VECTOR_EACH (declaration, site->unit->globals)
        if ((*declaration)->statement && span_holds((*declaration)->statement->span, site->place))
            return (*declaration)->statement;
    return NULL;
}

static void declare_param(struct site *site, snippet *to, const struct node *param) {
    const struct declaration *local = site->targets.items[param->index].local;
    if (!local)
        return;
    snippet_add_text(
        site->arena, to,
        arena_format(site->arena, "%s %s = ",
                     local->kind == DECLARATION_ENUMERATOR ? "const int" : span_text(site->arena, local->specifiers),
                     copy_local_name(site, param)));
    VECTOR_PUSH(site->arena, *to, {.kind = PIECE_VALUE, .param = param->index});
    snippet_add_text(site->arena, to, ";");
}

/* False if one is a parameter of the function or its template. */
static bool declare_locals(struct site *site, snippet *to, node_list reached) {
    node_list locals = {0};
    VECTOR_EACH (node, reached) {
        if ((*node)->kind == NODE_PARAM)
            declare_param(site, to, *node);
        else if ((*node)->kind == NODE_LOCAL)
            VECTOR_PUSH(site->arena, locals, *node);
    }
    nodes_sort_by_position(locals);
    VECTOR_EACH (local, locals) {
        if (!(*local)->declarations.items[0]->statement)
            return false;
        copy_declaration(site, to, *local, (*local)->declarations.items[0]);
    }
    return true;
}

struct plan_item *instance_plan(struct site *site) {
    const struct statement *around = statement_around(site);
    struct plan_item *item = ARENA_NEW(site->arena, struct plan_item);
    struct node *root = graph_root(site);
    graph_use_span(site, root, site->launch.template_arguments, true);
    snippet_add_text(site->arena, &item->code, "const void *gputune_instance");
    VECTOR_PUSH(site->arena, item->code, {.kind = PIECE_SUFFIX});
    snippet_add_text(site->arena, &item->code, "() {");
    if (!around || !declare_locals(site, &item->code, graph_reach(site, root, node_always)))
        return NULL;
    snippet_add_text(site->arena, &item->code, " return (const void *)");
    snippet_add_snippet(site->arena, &item->code, site->plan->kernel_name);
    VECTOR_PUSH(site->arena, item->code, {.kind = PIECE_SUFFIX});
    copy_varied(site, &item->code, site->launch.template_arguments, at_site);
    snippet_add_text(site->arena, &item->code, "; }\n");
    item->identity = item;
    item->after = copy_insertion_point(site, statement_last_token(around));
    item->macros = site->plan->host.macros;
    return item;
}
