/* Notes what a region names that no declaration in scope accounts for: members, as in `this->sums` and `mesh.points`,
 * and names whose use shows them to be variables, such as inherited members and those that a macro declares. */
#include "analysis/uses.h"

#include "analysis/effects.h"
#include "gputune/abi.h"

static const char built_in_variables[] = "threadIdx blockIdx blockDim gridDim warpSize";

struct path {
    const char *text;
    unsigned traits;
};
typedef VECTOR(struct path) path_list;

/* The object's own bytes cover any other member; and such a member may be a bit-field, which has no address. */
static bool is_member_with_target(const struct unit *unit, const struct symbol *symbol) {
    VECTOR_EACH (type, unit->globals)
        if ((*type)->members)
            VECTOR_EACH (member, (*type)->members->declarations)
                if ((*member)->name->symbol == symbol && (*member)->kind == DECLARATION_VARIABLE &&
                    ((*member)->is_indirect || span_find((*member)->specifiers, "< ::")))
                    return true;
    return false;
}

static bool is_launch_argument(const struct token *name) {
    const struct token *open = name->previous;
    if (!token_among(open, "( ,") || !token_among(name->next, ") ,"))
        return false;
    for (; !token_among(open, "( [ { ;"); open = open->previous)
        open = token_closes(open) ? open->partner : open;
    return token_is(open, "(") && token_is(open->previous, ">") && token_is(open->previous->previous, ">") &&
           token_is(open->previous->previous->previous, ">");
}

/* A macro in the region may declare the name that it is given, and so may anything that puts a type before it. */
static bool may_be_declared_inside(const struct site *site, const struct symbol *symbol) {
    SPAN_EACH (token, site->span) {
        if (token->symbol->macros.count &&
            (span_mentions((struct span){token, token->next}, symbol->text) ||
             (token_is(token->next, "(") && span_find(token_inside(token->next), symbol->text))))
            return true;
        if (token->symbol == symbol)
            return (token->previous->kind <= TOKEN_KEYWORD && !token_among(token->previous, "return else do")) ||
                   token_among(token->previous, "* & && > [");
    }
    return true;
}

static bool is_undeclared_variable(const struct site *site, struct token *name) {
    const struct symbol *symbol = name->symbol;
    if (symbol->globals.count || symbol->macros.count || token_among(name, built_in_variables) ||
        token_is(name->previous, "::") ||
        !(assignment_at(name) || token_among(name->next, "[ . ->") || is_launch_argument(name)) ||
        may_be_declared_inside(site, symbol))
        return false;
    size_t uses_inside = 0;
    SPAN_EACH (token, site->span)
        uses_inside += token->symbol == symbol;
    VECTOR_EACH (target, site->targets)
        if (target->name->symbol == symbol)
            return false;
    return symbol->use_count > uses_inside;
}

static void add_path(struct site *site, path_list *paths, struct span span) {
    const char *text = span_text(site->arena, span);
    const struct token *last = span.end->previous;
    unsigned traits = (use_keeps_target(last) ? GPUTUNE_KEEPS_TARGET : 0) |
                      (token_is(span.end, "->") ? GPUTUNE_ONE_OBJECT | GPUTUNE_LEADS_ON : 0);
    VECTOR_EACH (path, *paths) {
        if (string_equal(path->text, text)) {
            path->traits =
                (path->traits & traits & GPUTUNE_KEEPS_TARGET) | ((path->traits | traits) & ~GPUTUNE_KEEPS_TARGET);
            return;
        }
    }
    VECTOR_PUSH(site->arena, *paths, {text, traits});
}

/* No other arrow is followed, since the region may test that pointer before it uses it. */
static void add_members(struct site *site, path_list *paths, struct token *object) {
    for (struct token *dot = object->next;
         token_is(dot, dot->previous == object && token_is(object, "this") ? "->" : "."); dot = dot->next->next) {
        struct token *member = dot->next;
        if (member->kind != TOKEN_NAME || member->symbol->macros.count || token_among(member->next, "( < ::"))
            return;
        if (is_member_with_target(site->unit, member->symbol))
            add_path(site, paths, (struct span){object, member->next});
    }
}

static bool is_outer_object(struct site *site, const struct token *name) {
    const struct node *node = graph_resolve(site, name, (struct viewpoint){.is_at_site = true});
    return node && !node->is_dependent && !name->symbol->macros.count && !token_is(name->previous, "::") &&
           node->kind == NODE_LOCAL && node->declarations.items[0]->kind <= DECLARATION_CONSTANT;
}

/* What a discarded branch names need not exist. */
static bool may_be_discarded(const struct site *site, const struct token *token) {
    for (const struct scope *scope = token->scope; scope && span_holds(site->span, scope->span.first);
         scope = scope->parent)
        if (token_is(scope->span.first, "else") ||
            (token_is(scope->span.first, "if") && token_is(scope->span.first->next, "constexpr")))
            SPAN_EACH (keyword, site->span)
                if (token_is(keyword, "if") && token_is(keyword->next, "constexpr"))
                    return true;
    return token->branch != site->place->branch;
}

void paths_note(struct site *site) {
    path_list paths = {0};
    SPAN_EACH (token, site->span) {
        bool is_name = token->kind == TOKEN_NAME && !name_is_foreign(token);
        if ((!is_name && !token_is(token, "this")) || may_be_discarded(site, token))
            continue;
        bool is_undeclared = is_name && !scope_lookup(token->symbol, token) && is_undeclared_variable(site, token);
        if (is_undeclared)
            add_path(site, &paths, (struct span){token, token->next});
        if (!is_name || is_undeclared || is_outer_object(site, token))
            add_members(site, &paths, token);
    }
    VECTOR_EACH (path, paths)
        snippet_add_text(
            site->arena, &site->plan->region->variables,
            arena_format(site->arena, " gputune_notes(\"%s\", %u, %s);", path->text, path->traits, path->text));
}
