/* Plans the clones: one for each dependent declaration that the site reaches, placed right after the original, where
 * the namespace, the macros and all that it needs are the same. */
#include "analysis/clones.h"

#include <stdlib.h>

struct dependent {
    const struct node *node;
    const struct declaration *declaration;
};

struct plan_item clones_place(struct site *site, const struct declaration *declaration) {
    const struct token *last = statement_last_token(declaration->statement);
    /* The original's branch may be dead where the variant's is live, so the clone goes past the #endif. */
    const struct conditional *dependent = copy_dependent_conditional(site, last->branch);
    struct token place = dependent ? *dependent->last_line->partner : *last;
    if (dependent)
        place.branch = dependent->parent;
    struct plan_item item = {.identity = declaration, .after = copy_insertion_point(site, &place)};
    item.macros = copy_macros(site, &place, false);
    copy_guard(site, &item.before, &item.behind, last->branch, place.branch);
    return item;
}

/* A declaration may begin inside a conditional that ends before it does, as one around __launch_bounds__. */
static void reopen_conditionals(struct site *site, snippet *to, const struct branch *branch,
                                const struct branch *last) {
    if (branch_encloses(branch, last))
        return;
    reopen_conditionals(site, to, branch->conditional->parent, last);
    copy_conditions(site, to, branch);
}

static void copy_param_constant(struct site *site, snippet *to, const struct declaration *constant,
                                const struct node *node) {
    const char *qualifier = copy_is_open(site, node) ? "const" : "constexpr";
    const char *name = constant->name->symbol->text;
    const char *type = arena_format(site->arena, "gputune::plain<decltype(%s%s)>",
                                    constant->kind == DECLARATION_ENUMERATOR ? "+" : "", name);
    VECTOR_PUSH(site->arena, *to, {.kind = PIECE_POSITION, .where = constant->name->where});
    snippet_add_text(site->arena, to, arena_format(site->arena, "%s %s %s", qualifier, type, name));
    VECTOR_PUSH(site->arena, *to, {.kind = PIECE_SUFFIX});
    snippet_add_text(site->arena, to, arena_format(site->arena, " = (%s)(", type));
    VECTOR_PUSH(site->arena, *to, {.kind = PIECE_VALUE, .param = node->index});
    snippet_add_text(site->arena, to, ");\n");
}

bool clones_copy_param(struct site *site, snippet *to, const struct node *node, const struct declaration *declaration) {
    bool is_constant = declaration->kind == DECLARATION_CONSTANT || declaration->kind == DECLARATION_ENUMERATOR;
    VECTOR_EACH (used, node->uses) {
        if (is_constant && (*used)->kind == NODE_PARAM && (*used)->symbol == node->symbol) {
            copy_param_constant(site, to, declaration, *used);
            return true;
        }
    }
    return false;
}

static struct plan_item plan_clone(struct site *site, struct dependent dependent) {
    const struct declaration *declaration = dependent.declaration;
    struct plan_item item = clones_place(site, declaration);
    if (clones_copy_param(site, &item.code, dependent.node, declaration))
        return item;
    if (declaration->kind > DECLARATION_ENUMERATOR)
        item.identity = declaration->statement;
    if (declaration->kind != DECLARATION_ENUMERATOR)
        reopen_conditionals(site, &item.code, declaration->statement->span.first->branch,
                            statement_last_token(declaration->statement)->branch);
    copy_declaration(site, &item.code, dependent.node, declaration);
    return item;
}

static int by_position(const void *left, const void *right) {
    unsigned first = ((const struct dependent *)left)->declaration->name->order;
    unsigned second = ((const struct dependent *)right)->declaration->name->order;
    return (first > second) - (first < second);
}

plan_item_list clones_of(struct site *site) {
    plan_item_list clones = {0};
    VECTOR(struct dependent) dependents = {0};
    VECTOR_EACH (node, site->varied)
        if ((*node)->is_dependent && !(*node)->is_at_site && !copy_is_open(site, *node))
            VECTOR_EACH (declaration, (*node)->declarations)
                VECTOR_PUSH(site->arena, dependents, {*node, *declaration});
    if (dependents.count)
        qsort(dependents.items, dependents.count, sizeof *dependents.items, by_position);
    VECTOR_EACH (dependent, dependents)
        VECTOR_PUSH(site->arena, clones, plan_clone(site, *dependent));
    return clones;
}
