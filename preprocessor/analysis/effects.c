#include "analysis/effects.h"

static const char assignments[] = "= += -= *= /= %= &= |= ^= <<= ++ --";
static const char effects[] = "new delete malloc calloc realloc rand random drand48 device_vector <<< cudaMalloc "
                              "cudaMallocAsync cudaMallocManaged cudaMallocHost cudaMallocPitch cudaHostAlloc cudaFree "
                              "cudaMemcpy cudaMemcpyAsync cudaMemcpyToSymbol cudaMemset cudaMemsetAsync";
static const char outputs_and_exits[] = "printf fprintf puts fputs putchar perror fwrite cout cerr clog "
                                        "exit _exit _Exit quick_exit abort terminate MPI_Abort";

static bool is_lambda_part(const struct token *token) {
    return (token_is(token, "{") && token->next->scope && token->next->scope->kind == SCOPE_FUNCTION) ||
           (token_is(token, "[") && token_is(token->next, "="));
}

struct token *expression_side_effect(struct span expression) {
    for (struct token *token = expression.first; token != expression.end;
         token = is_lambda_part(token) ? token_skip(token) : token->next) {
        struct span alone = {token, token->next};
        bool is_designator = token_is(token, "=") && token_is(token->previous->previous, ".") &&
                             token_among(token->previous->previous->previous, "{ ,");
        if (!is_designator && (span_mentions(alone, assignments) || span_mentions(alone, effects)))
            return token;
    }
    return NULL;
}

struct token *assignment_at(struct token *use) {
    struct token *after = use->next;
    if (token_is(use->previous, "*") && (use->previous->previous->kind > TOKEN_LITERAL))
        return NULL;
    while (token_is(after, ".") && after->next->kind == TOKEN_NAME)
        after = after->next->next;
    if (token_is(after, ">") && token_is(after->next, ">="))
        return after->next;
    if (token_among(after, assignments))
        return after;
    return token_among(use->previous, "++ --") ? use->previous : NULL;
}

/* Whether the name is a variable that outlives a call of the code in `body`. */
static bool is_outer_variable(const struct token *token, struct span body) {
    if (token->kind != TOKEN_NAME || name_is_foreign(token))
        return false;
    const struct declaration *declaration = scope_lookup(token->symbol, token);
    if (!declaration && token->symbol->globals.count)
        return token->symbol->globals.items[0]->kind == DECLARATION_VARIABLE;
    return declaration && declaration->kind == DECLARATION_VARIABLE && declaration->name->order < body.first->order;
}

static struct token *effect_in_body(struct span body) {
    SPAN_EACH (token, body) {
        struct span alone = {token, token->next};
        if (span_mentions(alone, effects) || span_mentions(alone, outputs_and_exits) ||
            (is_outer_variable(token, body) && assignment_at(token)))
            return token;
    }
    return NULL;
}

/* A kernel that host code names, as for an occupancy query, is not called by it. */
static struct token *effect_of_node(const struct node *node) {
    struct token *effect = NULL;
    VECTOR_EACH (declaration, node->declarations) {
        const struct declaration *code = *declaration;
        if (!effect && code->kind == DECLARATION_FUNCTION &&
            (span_mentions(code->specifiers, "__host__") || !span_mentions(code->specifiers, "__global__ __device__")))
            effect = effect_in_body(code->statement->span);
        else if (!effect && node->kind == NODE_LOCAL && node_is_lambda(node))
            effect = effect_in_body(code->initializer);
    }
    return effect;
}

void check_repeatable(struct site *site, struct span expression, const char *what) {
    struct node *root = graph_root(site);
    struct token *effect = expression_side_effect(expression);
    graph_use_span(site, root, expression, true);
    node_list reached = graph_reach(site, root, node_is_lambda);
    VECTOR_EACH (node, reached)
        effect = effect ? effect : effect_of_node(*node);
    if (!effect)
        return;
    report_error(site->unit->diagnostics, span_location(expression),
                 "%s is evaluated for each variant, so it must have no side effect; "
                 "move the effect to a statement that does not depend on a param",
                 what);
    report_note(site->unit->diagnostics, effect->where, "the side effect is here");
}

bool declares_mutable_state(struct token *keyword) {
    struct span specifiers = {keyword, keyword};
    while (specifiers.first->previous->kind == TOKEN_KEYWORD)
        specifiers.first = specifiers.first->previous;
    while (specifiers.end->kind <= TOKEN_KEYWORD)
        specifiers.end = specifiers.end->next;
    return !span_mentions(specifiers, "const constexpr __shared__");
}
