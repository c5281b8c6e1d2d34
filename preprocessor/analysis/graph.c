#include "analysis/graph.h"

#include "analysis/constant.h"
#include <stdint.h>

struct visitor {
    struct site *site;
    struct node *user;
    struct viewpoint viewpoint;
};

void span_visit(struct span span, void (*visit)(void *context, struct token *token), void *context) {
    SPAN_EACH (token, span) {
        if (token->kind != TOKEN_DIRECTIVE)
            visit(context, token);
        if (token->next == span.end || token->next->where.source != token->where.source)
            continue;
        for (struct token *between = token; between < token->next; between++) {
            if (between->kind == TOKEN_DIRECTIVE)
                between = between->partner;
            else if (between != token && (!between->branch || !between->branch->is_dead))
                visit(context, between);
        }
    }
}

struct extent declaration_extent(const struct declaration *declaration) {
    if (!declaration->statement)
        return (struct extent){0};
    if (declaration->kind > DECLARATION_ENUMERATOR)
        return (struct extent){{declaration->statement->span}};
    return (struct extent){{declaration->template_head, declaration->specifiers, declaration->declarator}};
}

static struct node *add_node(struct site *site, struct node model) {
    struct node *node = ARENA_NEW(site->arena, struct node);
    *node = model;
    node->index = site->nodes.count;
    VECTOR_PUSH(site->arena, site->nodes, node);
    return node;
}

struct node_key {
    uintptr_t kind, is_at_site, subject;
};

static struct node *intern(struct site *site, const void *subject, struct node model) {
    struct node_key key = {model.kind, model.is_at_site, (uintptr_t)subject};
    void **slot = table_slot(&site->nodes_by_key, &key, sizeof key);
    if (!*slot)
        *slot = add_node(site, model);
    return *slot;
}

void graph_create(struct site *site) {
    site->nodes_by_key.arena = site->arena;
    VECTOR_EACH (target, site->targets)
        target->node =
            add_node(site, (struct node){.kind = NODE_PARAM, .symbol = target->name->symbol, .is_dependent = true});
}

struct node *graph_root(struct site *site) {
    return add_node(site, (struct node){.kind = NODE_ROOT});
}

struct node *graph_global(struct site *site, struct symbol *symbol) {
    declaration_list all = {symbol->globals.items, symbol->globals.count, 0};
    return intern(site, symbol, (struct node){.kind = NODE_GLOBAL, .symbol = symbol, .declarations = all});
}

struct node *graph_operator(struct site *site, struct declaration *declaration) {
    struct node model = {.kind = NODE_OPERATOR, .symbol = declaration->name->symbol};
    VECTOR_PUSH(site->arena, model.declarations, declaration);
    return intern(site, declaration, model);
}

struct node *graph_find_conditional(const struct site *site, const struct conditional *conditional) {
    struct node_key key = {NODE_CONDITIONAL, false, (uintptr_t)conditional};
    return table_find(&site->nodes_by_key, &key, sizeof key);
}

bool graph_has_site_macro(const struct site *site, const struct symbol *symbol) {
    struct node_key key = {NODE_MACRO, true, (uintptr_t)symbol};
    return table_find(&site->nodes_by_key, &key, sizeof key) != NULL;
}

static struct node *param_named(const struct site *site, const struct symbol *symbol, enum param_kind kind) {
    for (size_t index = 0; index < site->targets.count; index++)
        if (site->targets.items[index].name->symbol == symbol && site->plan->params.items[index].kind == kind)
            return site->targets.items[index].node;
    return NULL;
}

struct node *graph_param_of_nested(struct site *site, const struct declaration *declaration) {
    const struct symbol *symbol = declaration->name->symbol;
    struct node *param = param_named(site, symbol, PARAM_CONSTANT);
    param = param ? param : param_named(site, symbol, PARAM_NEW);
    bool is_constant = declaration->kind == DECLARATION_CONSTANT || declaration->kind == DECLARATION_ENUMERATOR;
    if (!param || !is_constant || span_is_empty(declaration->initializer) ||
        !constant_evaluate((struct span){declaration->name, declaration->name->next}, (binding_list){0}).is_known)
        return NULL;
    param_adopt_nested_constant(site, param->index, declaration);
    return param;
}

struct node *graph_param_declared_by(const struct site *site, const struct token *name,
                                     const struct declaration **declaration) {
    VECTOR_EACH (target, site->targets) {
        VECTOR_EACH (inner, target->inner) {
            *declaration = *inner;
            if ((*inner)->name == name)
                return target->node;
        }
    }
    return NULL;
}

static bool is_visible_at_site(const struct site *site, const struct declaration *local) {
    for (const struct scope *scope = site->place->scope; scope; scope = scope->parent)
        if (scope->declarations.items == local->scope->declarations.items)
            return true;
    return false;
}

/* A local may be declared once in each branch of a conditional. */
static struct node *resolve_local(struct site *site, struct declaration *local) {
    VECTOR_EACH (target, site->targets)
        if (target->local && target->local->scope == local->scope && target->name->symbol == local->name->symbol)
            return target->node;
    if (!is_visible_at_site(site, local) ||
        (local->scope->kind != SCOPE_CLASS && local->name->order >= site->place->order))
        return NULL;
    struct node *node =
        intern(site, local, (struct node){.kind = NODE_LOCAL, .symbol = local->name->symbol, .is_at_site = true});
    if (!node->declarations.count)
        VECTOR_EACH (sibling, local->scope->declarations)
            if ((*sibling)->name->symbol == node->symbol && (*sibling)->name->order <= local->name->order)
                VECTOR_PUSH(site->arena, node->declarations, *sibling);
    return node;
}

static struct node *resolve_global(struct site *site, struct symbol *symbol, bool is_at_site) {
    struct node *param = param_named(site, symbol, PARAM_VARIABLE);
    param = param ? param : param_named(site, symbol, PARAM_NEW);
    if (!param && !symbol->globals.count)
        param = param_named(site, symbol, PARAM_CONSTANT);
    if (is_at_site && param && !site->targets.items[param->index].local)
        return param;
    return symbol->globals.count ? graph_global(site, symbol) : NULL;
}

struct node *graph_resolve(struct site *site, const struct token *token, struct viewpoint viewpoint) {
    if (token->kind != TOKEN_NAME || name_is_foreign(token))
        return NULL;
    const struct token *place = token;
    if (viewpoint.macro) {
        if (span_find(viewpoint.macro->parameters, token->symbol->text) || token == viewpoint.macro->name)
            return NULL;
        place = viewpoint.is_at_site ? site->place : NULL;
    }
    struct declaration *local = place && !token_is(token->previous, "::") ? scope_lookup(token->symbol, place) : NULL;
    if (!local)
        return resolve_global(site, token->symbol, viewpoint.is_at_site);
    return viewpoint.is_at_site ? resolve_local(site, local) : NULL;
}

/* Variants share it with the program. A __shared__ array holds nothing between launches, so it may be cloned. */
static bool is_global_data(const struct node *node) {
    VECTOR_EACH (declaration, node->declarations)
        if (node->kind == NODE_GLOBAL && (*declaration)->kind == DECLARATION_VARIABLE &&
            !span_mentions((*declaration)->specifiers, "__shared__"))
            return true;
    return false;
}

/* Its clone would come after the region that calls it. A recursive call reaches the site again instead. */
static bool holds_region(const struct site *site, const struct node *node) {
    VECTOR_EACH (declaration, node->declarations)
        if (site->plan->region && node->kind == NODE_GLOBAL && span_holds((*declaration)->statement->span, site->place))
            return true;
    return false;
}

void graph_make_dependent(struct site *site, struct node *node) {
    node_list pending = {0};
    VECTOR_PUSH(site->arena, pending, node);
    while (pending.count) {
        node = pending.items[--pending.count];
        node->is_shared_despite_params = is_global_data(node);
        /* An enumeration keeps its type: only the enumerators that change are cloned. */
        bool is_enumeration = node->declarations.count && node->declarations.items[0]->kind == DECLARATION_ENUMERATION;
        if (node->is_dependent || node->is_shared_despite_params || is_enumeration || holds_region(site, node))
            continue;
        node->is_dependent = true;
        VECTOR_EACH (user, node->users)
            VECTOR_PUSH(site->arena, pending, *user);
    }
}

static void connect(struct site *site, struct node *user, struct node *used) {
    if (!used || used == user || (used->users.count && used->users.items[used->users.count - 1] == user))
        return;
    VECTOR_PUSH(site->arena, user->uses, used);
    VECTOR_PUSH(site->arena, used->users, user);
    if (used->is_dependent)
        graph_make_dependent(site, user);
}

/* A macro param that has a definition is defined in every variant, so asking whether it is depends on nothing. */
static bool only_asks_if_defined(const struct token *token) {
    const struct token *before = token_is(token->previous, "(") ? token->previous->previous : token->previous;
    return token->symbol->macros.count && token_among(before, "defined ifdef ifndef");
}

/* As a template's T is, in a header above `#define T float`. A macro's body counts from where it is expanded. */
static bool precedes_its_macro(const struct token *token, struct viewpoint viewpoint) {
    const struct symbol *symbol = token->symbol;
    return !viewpoint.macro && token->order && symbol->macros.count &&
           token->order < symbol->macros.items[0]->line->order;
}

static void use_token(void *context, struct token *token) {
    const struct visitor *visitor = context;
    struct site *site = visitor->site;
    if (token->kind > TOKEN_KEYWORD)
        return;
    bool may_be_macro = !precedes_its_macro(token, visitor->viewpoint);
    struct node *param = may_be_macro ? param_named(site, token->symbol, PARAM_MACRO) : NULL;
    if (param) {
        connect(site, visitor->user, only_asks_if_defined(token) ? NULL : param);
        return;
    }
    if (may_be_macro && token->symbol->macros.count) {
        struct node model = {.kind = NODE_MACRO, .symbol = token->symbol, .is_at_site = visitor->viewpoint.is_at_site};
        connect(site, visitor->user, intern(site, token->symbol, model));
    }
    connect(site, visitor->user, graph_resolve(site, token, visitor->viewpoint));
    const struct declaration *nested = nested_constant_at(token);
    if (nested && !visitor->viewpoint.is_at_site)
        connect(site, visitor->user, graph_param_of_nested(site, nested));
    const struct declaration *inner = NULL;
    connect(site, visitor->user, graph_param_declared_by(site, token, &inner));
}

static void use_span(struct site *site, struct node *user, struct span span, struct viewpoint viewpoint) {
    span_visit(span, use_token, &(struct visitor){site, user, viewpoint});
    VECTOR_EACH (target, site->targets)
        if (target->loop && span_holds(span, target->loop->line))
            connect(site, user, target->node);
}

/* A conditional that holds the site too is the same for every variant. */
static void use_conditionals(struct site *site, struct node *user, const struct branch *branch) {
    for (; branch && !branch_encloses(branch, site->place->branch); branch = branch->conditional->parent)
        connect(site, user,
                intern(site, branch->conditional,
                       (struct node){.kind = NODE_CONDITIONAL, .conditional = branch->conditional}));
}

static void explore_declaration(struct site *site, struct node *node, const struct declaration *declaration) {
    struct viewpoint viewpoint = {.is_at_site = node->is_at_site};
    struct node *param = node->kind == NODE_GLOBAL ? param_named(site, node->symbol, PARAM_CONSTANT) : NULL;
    if (param && (declaration->kind == DECLARATION_CONSTANT || declaration->kind == DECLARATION_ENUMERATOR)) {
        connect(site, node, param);
        return;
    }
    struct extent extent = declaration_extent(declaration);
    for (size_t part = 0; part < 3; part++)
        use_span(site, node, extent.parts[part], viewpoint);
    if (declaration->previous_enumerator && span_is_empty(declaration->initializer))
        connect(site, node, graph_resolve(site, declaration->previous_enumerator->name, viewpoint));
    use_conditionals(site, node, declaration->name->branch);
}

static void explore(struct site *site, struct node *node) {
    VECTOR_EACH (declaration, node->declarations)
        explore_declaration(site, node, *declaration);
    if (node->kind == NODE_MACRO) {
        VECTOR_EACH (macro, node->symbol->macros) {
            use_span(site, node, (*macro)->body, (struct viewpoint){node->is_at_site, *macro});
            use_conditionals(site, node, (*macro)->line->branch);
        }
    } else if (node->kind == NODE_CONDITIONAL) {
        VECTOR_EACH (branch, node->conditional->branches)
            use_span(site, node, line_operands((*branch)->line), (struct viewpoint){0});
    }
}

static void explore_new_nodes(struct site *site) {
    for (; site->explored_count < site->nodes.count; site->explored_count++)
        explore(site, site->nodes.items[site->explored_count]);
}

void graph_use_span(struct site *site, struct node *user, struct span span, bool is_at_site) {
    use_span(site, user, span, (struct viewpoint){.is_at_site = is_at_site});
    explore_new_nodes(site);
}

void graph_use_node(struct site *site, struct node *user, struct node *used) {
    connect(site, user, used);
    explore_new_nodes(site);
}

bool graph_span_is_dependent(struct site *site, struct span span) {
    struct node *root = graph_root(site);
    graph_use_span(site, root, span, true);
    return root->is_dependent;
}

bool node_is_dependent(const struct node *node) {
    return node->is_dependent;
}

bool node_is_lambda(const struct node *local) {
    const struct declaration *declaration = local->declarations.items[0];
    return !span_is_empty(declaration->initializer) && token_is(declaration->initializer.first, "[");
}

bool node_always(const struct node *node) {
    (void)node;
    return true;
}

bool node_never(const struct node *node) {
    return !node_always(node);
}

node_list graph_reach(struct site *site, struct node *start, bool (*enters)(const struct node *local)) {
    bool *seen = arena_allocate(site->arena, site->nodes.count);
    node_list reached = {0};
    seen[start->index] = true;
    for (size_t next = 0; next <= reached.count; next++) {
        const struct node *user = next ? reached.items[next - 1] : start;
        VECTOR_EACH (used, user->uses) {
            if (!seen[(*used)->index] && ((*used)->kind != NODE_LOCAL || enters(*used)))
                VECTOR_PUSH(site->arena, reached, *used);
            seen[(*used)->index] = true;
        }
    }
    return reached;
}
