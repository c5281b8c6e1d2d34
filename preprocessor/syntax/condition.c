#include "syntax/condition.h"

#include "syntax/terms.h"

static const char predefined[] = "__CUDACC__ __GNUC__ __GPUTUNE__ __NVCC__ __cplusplus __linux__ __unix__";
enum { DEFAULT_STANDARD = 201703 };

struct guess {
    const struct branch *branch;
    struct terms terms;
};

static bool is_reached(const struct guess *guess, const struct macro *macro) {
    const struct branch *branch = macro->line->branch;
    while (!branch_encloses(branch, guess->branch) && branch->is_guessed)
        branch = branch->conditional->parent;
    return branch_encloses(branch, guess->branch);
}

static const struct macro *definition_of(struct guess *guess, const struct symbol *symbol) {
    for (size_t index = macros_before(symbol, guess->branch->line); index-- && terms_take_step(&guess->terms);)
        if (is_reached(guess, symbol->macros.items[index]))
            return symbol->macros.items[index]->is_undefinition ? NULL : symbol->macros.items[index];
    return NULL;
}

static bool is_defined(struct guess *guess, const struct token *name) {
    return definition_of(guess, name->symbol) || token_among(name, predefined);
}

/* Returns the last token used. */
static struct token *expand_defined(struct guess *guess, struct token *operand) {
    bool is_bracketed = token_is(operand, "(") && operand->partner;
    terms_add_value(&guess->terms, constant_of(is_defined(guess, is_bracketed ? operand->next : operand)));
    return is_bracketed ? operand->partner : operand;
}

static void expand(struct guess *guess, struct span span, int depth) {
    for (struct token *token = span.first; token != span.end && terms_take_step(&guess->terms); token = token->next) {
        const struct macro *macro = depth ? definition_of(guess, token->symbol) : NULL;
        if (token->kind > TOKEN_KEYWORD) {
            token = terms_add_first(&guess->terms, (struct span){token, span.end});
        } else if (token_is(token, "defined") && token->next != span.end) {
            token = expand_defined(guess, token->next);
        } else if (token_is(token->next, "(") && token->next->partner) {
            terms_add_value(&guess->terms, (struct constant){0});
            token = token->next->partner;
        } else if (macro) {
            expand(guess, macro->body, depth - 1);
        } else {
            bool is_one = token_is(token, "true") || token_among(token, predefined);
            terms_add_value(&guess->terms, constant_of(token_is(token, "__cplusplus") ? DEFAULT_STANDARD : is_one));
        }
    }
}

bool condition_guess(const struct branch *branch) {
    struct guess guess = {.branch = branch};
    const struct token *keyword = branch->line + 1;
    struct span condition = line_operands(branch->line);
    if (token_is(keyword, "else"))
        return true;
    if (!token_among(keyword, "if elif"))
        return is_defined(&guess, condition.first) == token_among(keyword, "ifdef elifdef");
    expand(&guess, condition, DEEPEST_EXPANSION);
    struct constant value = terms_evaluate(&guess.terms);
    return value.is_known && value.number;
}
