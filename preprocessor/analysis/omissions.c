/* Plans what a recipe's two sources leave out. Both keep the preprocessor's lines, so macros mean what they did.
 * The whole source only empties the other kernels. The lean one keeps nothing but the kernel's own code. */
#include "analysis/copy.h"
#include "analysis/recipe.h"

/* In runs that no preprocessor line interrupts. */
static void omit(struct site *site, location_list *omissions, struct token *first, const struct token *last) {
    for (struct token *token = first; token; token = token->next) {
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
    /* The braces of two branches need not pair with each other. */
    for (const struct token *token = close->partner; token && token != close; token = token->next)
        if (token->branch != close->branch)
            return;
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

static bool has_only_own_names(const struct site *site, struct span span, int depth);

/* A default under #ifndef gives way to a header's definition. An include guard has no value. */
static bool is_own_name(const struct site *site, const struct token *name, int depth) {
    static const char compilers[] =
        "defined __CUDA_ARCH__ __CUDACC__ __NVCC__ __CUDACC_VER_MAJOR__ __CUDACC_VER_MINOR__ "
        "__cplusplus __GPUTUNE__ __GNUC__ __clang__ _MSC_VER _WIN32 NDEBUG";
    bool is_own = name->symbol->macros.count;
    VECTOR_EACH (target, site->targets)
        if (target->name->symbol == name->symbol)
            return true;
    VECTOR_EACH (element, name->symbol->macros) {
        const struct macro *macro = *element;
        const struct branch *branch = macro->line->branch;
        bool is_default =
            branch && !span_is_empty(macro->body) && span_mentions(line_operands(branch->line), name->symbol->text);
        is_own = is_own && depth && !is_default && !macro->takes_arguments &&
                 has_only_own_names(site, macro->body, depth - 1);
    }
    return is_own || token_among(name, compilers);
}

static bool has_only_own_names(const struct site *site, struct span span, int depth) {
    SPAN_EACH (token, span)
        if (token->kind == TOKEN_NAME && !is_own_name(site, token, depth))
            return false;
    return true;
}

struct condition_check {
    const struct site *site;
    bool is_harmless;
};

static void check_line(void *context, struct token *line) {
    enum { DEEPEST_DEFINITION = 4 };
    struct condition_check *check = context;
    if (line->kind == TOKEN_LINE_START && token_among(line + 1, "if ifdef ifndef elif"))
        check->is_harmless &= has_only_own_names(check->site, line_operands(line), DEEPEST_DEFINITION);
}

static void check_branches_around(struct condition_check *check, const struct token *token) {
    for (const struct branch *inner = token->branch; inner; inner = inner->conditional->parent)
        VECTOR_EACH (branch, inner->conditional->branches)
            check_line(check, (*branch)->line);
}

bool omissions_are_harmless(const struct site *site, node_list kernel_code) {
    struct condition_check check = {site, true};
    VECTOR_EACH (node, kernel_code) {
        VECTOR_EACH (declaration, (*node)->declarations) {
            check_branches_around(&check, (*declaration)->name);
            if ((*declaration)->statement)
                span_visit((*declaration)->statement->span, check_line, &check);
        }
        if ((*node)->kind == NODE_MACRO)
            VECTOR_EACH (macro, (*node)->symbol->macros)
                check_branches_around(&check, (*macro)->line);
    }
    return check.is_harmless;
}
