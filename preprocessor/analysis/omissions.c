/* Plans what a recipe's two sources leave out. Both keep the preprocessor's lines, so macros mean what they did.
 * The whole source only empties the other kernels. The lean one keeps nothing but the kernel's own code. */
#include "analysis/copy.h"

/* In runs that no preprocessor line interrupts. */
static void omit(struct site *site, location_list *omissions, struct token *first, const struct token *last) {
    for (struct token *token = first;; token = token->next) {
        bool continues = token != first && token->previous + 1 == token;
        if (continues && token->kind != TOKEN_DIRECTIVE)
            omissions->items[omissions->count - 1].end = token->where.end;
        else if (token->kind != TOKEN_DIRECTIVE)
            VECTOR_PUSH(site->arena, *omissions, token->where);
        if (token == last)
            return;
    }
}

/* True the first time for each statement. */
static bool claim(struct table *statements, const struct statement *statement) {
    if (!statement)
        return false;
    void **slot = table_slot(statements, &statement, sizeof(void *));
    bool is_first = !*slot;
    *slot = statements;
    return is_first;
}

static void empty_kernel(struct site *site, const struct declaration *kernel) {
    struct token *close = kernel->statement->span.end->previous;
    if (close->partner && close->partner->next != close)
        omit(site, &site->plan->recipe->whole_omissions, close->partner->next, close->previous);
}

static bool is_users_header(const struct unit *unit, const struct token *line) {
    VECTOR_EACH (inclusion, unit->inclusions)
        if (inclusion->name.source == line->where.source && line->where.begin <= inclusion->name.begin &&
            inclusion->name.begin < line->partner->where.begin)
            return true;
    return false;
}

static void omit_system_headers(struct site *site) {
    VECTOR_EACH (file, site->unit->files)
        VECTOR_EACH (line, (*file)->tokens)
            if (line->kind == TOKEN_LINE_START && line->partner && token_is(line + 1, "include") &&
                !is_users_header(site->unit, line))
                VECTOR_PUSH(site->arena, site->plan->recipe->lean_omissions,
                            {line->where.source, line->where.begin, line->partner[-1].where.end});
}

static void omit_unless_claimed(struct site *site, struct table *claimed, const struct statement *statement) {
    if (claim(claimed, statement))
        omit(site, &site->plan->recipe->lean_omissions, statement->span.first, statement_last_token(statement));
}

void omissions_plan(struct site *site, node_list kernel_code) {
    struct table claimed = {.arena = site->arena};
    VECTOR_EACH (node, kernel_code)
        VECTOR_EACH (declaration, (*node)->declarations)
            if (*node != site->kernel)
                claim(&claimed, (*declaration)->statement);
    VECTOR_EACH (element, site->unit->globals) {
        const struct declaration *declaration = *element;
        if (declaration_is_kernel(declaration) && declaration->has_body &&
            declaration->name->symbol != site->kernel->symbol)
            empty_kernel(site, declaration);
        /* With all of it, constant memory has the same layout in both sources. */
        if (!span_mentions(declaration->specifiers, "__constant__"))
            omit_unless_claimed(site, &claimed, declaration->statement);
    }
    VECTOR_EACH (call, site->unit->macro_calls)
        if (!span_mentions((*call)->span, "__device__"))
            omit_unless_claimed(site, &claimed, *call);
    omit_system_headers(site);
}
