/* Lists the device variables that a site's code may use, which trials need a copy of. */
#include "analysis/copy.h"

static void add_guess(struct site *site, const char *name) {
    VECTOR_EACH (known, site->plan->globals)
        if (string_equal(known->name, name))
            return;
    VECTOR_PUSH(site->arena, site->plan->globals, {.name = name, .is_guess = true});
}

static void guess_if_undeclared(void *site, struct token *token) {
    const struct symbol *symbol = token->symbol;
    if (token->kind == TOKEN_NAME && !name_is_foreign(token) && !token_among(token->next, "( :: <") &&
        !symbol->globals.count && !symbol->macros.count && !scope_lookup(symbol, token))
        add_guess(site, symbol->text);
}

bool device_data_is_guessed(const struct unit *unit) {
    VECTOR_EACH (statement, unit->macro_calls)
        if (span_mentions((*statement)->span, "__device__ __constant__ __managed__"))
            return true;
    return false;
}

/* A variable that a macro declares is, to gtpp, a name that nothing declares. A wrong guess costs only a look-up. */
static void guess_variables_from_macros(struct site *site, node_list reached) {
    if (!device_data_is_guessed(site->unit))
        return;
    VECTOR_EACH (call, site->unit->macro_calls)
        span_visit((*call)->span, guess_if_undeclared, site);
    VECTOR_EACH (node, reached) {
        VECTOR_EACH (declaration, (*node)->declarations)
            if ((*node)->kind != NODE_LOCAL)
                span_visit((*declaration)->statement->span, guess_if_undeclared, site);
        if ((*node)->kind == NODE_MACRO)
            VECTOR_EACH (macro, (*node)->symbol->macros)
                span_visit((*macro)->body, guess_if_undeclared, site);
    }
}

static bool is_copied(const struct declaration *declaration) {
    return declaration_is_device_data(declaration) && span_is_empty(declaration->template_head);
}

bool device_data_is_in(const struct node *node) {
    VECTOR_EACH (declaration, node->declarations)
        if (node->kind == NODE_GLOBAL && is_copied(*declaration))
            return true;
    return false;
}

static void add_variables(struct site *site, const struct node *node) {
    VECTOR_EACH (declaration, node->declarations)
        if (is_copied(*declaration))
            VECTOR_PUSH(site->arena, site->plan->globals,
                        {node->symbol->text,
                         copy_insertion_point(site, statement_last_token((*declaration)->statement)), false});
}

void device_data_find(struct site *site, node_list reached) {
    struct table added = {.arena = site->arena};
    VECTOR_EACH (node, reached) {
        if (!device_data_is_in(*node))
            continue;
        void **slot = table_slot(&added, (*node)->symbol->text, strlen((*node)->symbol->text));
        if (!*slot)
            add_variables(site, *node);
        *slot = *node;
    }
    guess_variables_from_macros(site, reached);
    VECTOR_EACH (name, site->system_headers.device_variables)
        add_guess(site, *name);
}
