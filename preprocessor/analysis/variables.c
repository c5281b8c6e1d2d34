/* Lists the host variables that a region names, itself or through what it calls, with what their uses show. */
#include "analysis/copy.h"

#include "analysis/constant.h"
#include "analysis/uses.h"
#include "gputune/abi.h"
#include "syntax/declarator.h"

/* The variables that such a local is made from are as good as named: a lambda's, or `void *arguments[] = {&n}`. */
static bool leads_to_variables(const struct node *local) {
    const struct declaration *declaration = local->declarations.items[0];
    return local->is_dependent || node_is_lambda(local) || declaration->kind == DECLARATION_FUNCTION ||
           ((declaration->is_array || declaration->is_indirect) && span_mentions(declaration->initializer, "&"));
}

static node_list reached_nodes(struct site *site) {
    return graph_reach(site, site->root, leads_to_variables);
}

span_list variables_code(struct site *site) {
    span_list code = {0};
    node_list reached = reached_nodes(site);
    VECTOR_PUSH(site->arena, code, site->span);
    VECTOR_EACH (node, reached) {
        VECTOR_EACH (declaration, (*node)->declarations)
            if ((*declaration)->statement)
                VECTOR_PUSH(site->arena, code,
                            (*declaration)->kind > DECLARATION_ENUMERATOR ? (*declaration)->statement->span
                                                                          : (*declaration)->initializer);
        if ((*node)->kind == NODE_MACRO)
            VECTOR_EACH (macro, (*node)->symbol->macros)
                VECTOR_PUSH(site->arena, code, (*macro)->body);
    }
    return code;
}

/* What the compiler knows is part of the code, and a bit-field has no address. */
static bool has_value_to_note(const struct node *node) {
    const struct declaration *last = node->declarations.items[node->declarations.count - 1];
    bool is_compiled = last->kind == DECLARATION_CONSTANT &&
                       (!last->statement || span_find(last->specifiers, "constexpr") ||
                        (!node->is_dependent &&
                         constant_evaluate((struct span){last->name, last->name->next}, (binding_list){0}).is_known));
    bool is_bit_field = last->scope->kind == SCOPE_CLASS && token_is(last->name->next, ":");
    return last->kind <= DECLARATION_CONSTANT && !is_compiled && !is_bit_field && !node_is_lambda(node) &&
           !node->symbol->macros.count;
}

static bool is_hidden(const struct site *site, const struct node *node) {
    return scope_lookup(node->symbol, site->place) != node->declarations.items[node->declarations.count - 1];
}

/* Once for each branch of a conditional that declares it. */
static void add_note(struct site *site, snippet *to, const struct node *node, const char *statement) {
    VECTOR_EACH (declaration, node->declarations) {
        snippet behind = {0};
        copy_guard(site, to, &behind, (*declaration)->name->branch, site->place->branch);
        VECTOR_PUSH(site->arena, *to, {.kind = PIECE_POSITION, .where = site->place->where});
        snippet_add_text(site->arena, to, statement);
        snippet_add_snippet(site->arena, to, behind);
    }
}

static void note_recomputed(struct site *site) {
    struct plan_region *region = site->plan->region;
    VECTOR_EACH (element, site->used) {
        const struct node *node = *element;
        if (node->kind != NODE_LOCAL || !has_value_to_note(node) || is_hidden(site, node))
            continue;
        const char *name = node->symbol->text,
                   *call = arena_format(site->arena, "gputune_notes.recomputed(\"%s\"", name);
        add_note(site, &region->variables, node, arena_format(site->arena, "%s, %s);", call, name));
        add_note(site, &region->recomputed, node,
                 arena_format(site->arena, "%s, %s);", call, copy_local_name(site, node)));
    }
}

static node_list named_locals(struct site *site, node_list reached) {
    node_list locals = {0};
    bool *seen = arena_allocate(site->arena, site->nodes.count);
    for (size_t index = 0; index <= reached.count; index++) {
        const struct node *user = index ? reached.items[index - 1] : site->root;
        VECTOR_EACH (used, user->uses) {
            if ((*used)->kind == NODE_LOCAL && !(*used)->is_dependent && !seen[(*used)->index])
                VECTOR_PUSH(site->arena, locals, *used);
            seen[(*used)->index] = true;
        }
    }
    return locals;
}

static bool is_static_member(const struct scope *function, const struct scope *members) {
    struct declarator declarator;
    if (span_find(function->head, "static friend") ||
        !declarator_read((struct span){function->head.first, function->span.end}, false, &declarator) ||
        !declarator.name)
        return true;
    VECTOR_EACH (member, members->declarations)
        if ((*member)->name->symbol == declarator.name->symbol && span_find((*member)->specifiers, "static"))
            return true;
    return false;
}

/* Members of a base class are names that gtpp cannot resolve, so a member function's object always counts. */
static bool has_object(const struct site *site, node_list locals) {
    const struct scope *function = site->is_function ? site->place->scope : function_around(site->place),
                       *outer = function ? function->parent : NULL;
    if (outer && outer->kind == SCOPE_BLOCK && outer->span.first == function->span.first)
        outer = outer->parent; /* of a template's parameters */
    if (outer && outer->kind == SCOPE_CLASS)
        return !is_static_member(function, outer);
    VECTOR_EACH (local, locals) {
        const struct declaration *member = (*local)->declarations.items[0];
        if (member->scope->kind == SCOPE_CLASS &&
            (member->kind == DECLARATION_VARIABLE || member->kind == DECLARATION_FUNCTION) &&
            !span_find(member->specifiers, "static"))
            return true;
    }
    return span_mentions(site->span, "this");
}

static bool calls_own_members(const struct site *site, node_list locals) {
    VECTOR_EACH (local, locals)
        if ((*local)->declarations.items[0]->kind == DECLARATION_FUNCTION)
            return true;
    SPAN_EACH (token, site->span)
        if (token_is(token, "this") && (!token_is(token->next, "->") || token_among(token->next->next->next, "( <")))
            return true;
    return false;
}

static void note_globals(struct site *site, span_list code, node_list reached) {
    VECTOR_EACH (node, reached) {
        VECTOR_EACH (element, (*node)->declarations) {
            const struct declaration *global = *element;
            if ((*node)->kind == NODE_GLOBAL && global->kind == DECLARATION_VARIABLE &&
                span_is_empty(global->template_head) && !token_is(global->name->previous, "::") &&
                !declaration_is_device_data(global) && !span_mentions(global->specifiers, "__shared__"))
                VECTOR_PUSH(site->arena, site->plan->region->globals,
                            {global->name->symbol->text, traits_of_global(code, global),
                             copy_insertion_point(site, statement_last_token(global->statement))});
        }
    }
}

/* Only the original can change one, since variants have their own. Its value is in the shape already. */
static void note_params(struct site *site) {
    VECTOR_EACH (target, site->targets) {
        const char *name = target->name->symbol->text;
        unsigned traits = GPUTUNE_UNSET | (is_own_parameter(site, target->local) ? GPUTUNE_PRIVATE : 0);
        if (target->local && target->local->kind == DECLARATION_VARIABLE && !token_is(target->local->name->next, ":"))
            snippet_add_text(site->arena, &site->plan->region->variables,
                             arena_format(site->arena, " gputune_notes(\"%s\", %u, %s);", name, traits, name));
    }
}

void variables_plan(struct site *site) {
    struct plan_region *region = site->plan->region;
    node_list reached = reached_nodes(site), locals = named_locals(site, reached);
    span_list code = variables_code(site);
    note_recomputed(site);
    if (has_object(site, locals))
        snippet_add_text(site->arena, &region->variables,
                         arena_format(site->arena, " gputune_notes(\"*this\", %u, *this);",
                                      calls_own_members(site, locals) ? 0 : GPUTUNE_KEEPS_TARGET));
    VECTOR_EACH (node, locals) {
        const struct declaration *variable = (*node)->declarations.items[(*node)->declarations.count - 1];
        const char *name = (*node)->symbol->text;
        if (has_value_to_note(*node) && is_hidden(site, *node) && variable->kind == DECLARATION_VARIABLE)
            site_refuse(
                site, variable->name->where,
                "the region reaches this variable, and another of the same name hides it there; rename one of them");
        else if (has_value_to_note(*node) && !is_hidden(site, *node))
            add_note(site, &region->variables, *node,
                     arena_format(site->arena, "gputune_notes(\"%s\", %u, %s%s);", name,
                                  traits_of_local(site, code, variable), name,
                                  token_is(variable->name->previous, "...") ? "..." : ""));
    }
    paths_note(site);
    note_params(site);
    note_globals(site, code, reached);
}
