/* Expands an expression's names into a flat run of terms, which grammar/constant.y then evaluates. */
#include "analysis/constant.h"

#include "syntax/terms.h"

struct constant_reader {
    binding_list bindings;
    struct terms terms;
};

static void expand(struct constant_reader *reader, struct span span, const struct token *place, int depth);

/* Under `#ifndef NAME` with a `#define NAME` next: an include guard or a default. */
static bool is_guard(const struct branch *branch) {
    const struct token *line = branch->line, *next = line->partner + 1;
    return token_is(line + 1, "ifndef") && next->kind == TOKEN_LINE_START && token_is(next + 1, "define") &&
           next[2].symbol == line[2].symbol && next[2].symbol->macros.count &&
           next[2].symbol->macros.items[0]->line == next;
}

static bool is_certain(const struct token *definition, const struct token *place) {
    for (const struct branch *branch = definition->branch; branch; branch = branch->conditional->parent)
        if (!branch_encloses(branch, place->branch) && !is_guard(branch))
            return false;
    return true;
}

static bool is_default(const struct macro *macro) {
    const struct branch *branch = macro->line->branch;
    return branch && token_is(branch->line + 1, "ifndef") && branch->line[2].symbol == macro->name->symbol;
}

/* The definition in force at `place`, or null if that depends on a condition. */
static const struct macro *certain_macro(struct constant_reader *reader, const struct symbol *symbol,
                                         const struct token *place) {
    const struct macro *found = NULL;
    VECTOR_EACH (macro, symbol->macros) {
        if ((*macro)->line->order > place->order || !terms_take_step(&reader->terms))
            break;
        if (found && !found->is_undefinition && is_default(*macro))
            continue;
        if (!is_certain((*macro)->line, place))
            return NULL;
        found = *macro;
    }
    return found && !found->is_undefinition && !found->takes_arguments ? found : NULL;
}

static const struct declaration *certain_constant(const struct symbol *symbol, const struct token *place) {
    const struct declaration *found = scope_lookup(symbol, place);
    if (!found && symbol->globals.count == 1)
        found = symbol->globals.items[0];
    if (!found || !is_certain(found->name, place) || !span_is_empty(found->template_head))
        return NULL;
    if (found->kind == DECLARATION_ENUMERATOR)
        return found;
    bool is_integer =
        span_find(found->specifiers, "int unsigned long short size_t auto int32_t uint32_t int64_t uint64_t");
    return found->kind == DECLARATION_CONSTANT && is_integer && !found->is_array && !found->is_indirect ? found : NULL;
}

static void expand_constant(struct constant_reader *reader, const struct declaration *constant, int depth) {
    long long steps = 0;
    for (; span_is_empty(constant->initializer) && constant->previous_enumerator; steps++)
        constant = constant->previous_enumerator;
    struct span value = constant->initializer;
    terms_add_operator(&reader->terms, '(');
    terms_add_value(&reader->terms, constant_of(steps));
    if (!span_is_empty(value)) {
        terms_add_operator(&reader->terms, '+');
        terms_add_operator(&reader->terms, '(');
        expand(reader, token_is(value.first, "{") ? token_inside(value.first) : value, constant->name, depth);
        terms_add_operator(&reader->terms, ')');
    }
    terms_add_operator(&reader->terms, ')');
}

static void expand_name(struct constant_reader *reader, const struct token *name, const struct token *place,
                        int depth) {
    VECTOR_EACH (binding, reader->bindings) {
        if (binding->symbol == name->symbol) {
            terms_add_value(&reader->terms, binding->value);
            return;
        }
    }
    const struct macro *macro = depth ? certain_macro(reader, name->symbol, place) : NULL;
    const struct declaration *constant =
        depth && !name->symbol->macros.count ? certain_constant(name->symbol, place) : NULL;
    if (macro)
        expand(reader, macro->body, place, depth - 1);
    else if (constant)
        expand_constant(reader, constant, depth - 1);
    else
        terms_add_value(&reader->terms, (struct constant){token_among(name, "true false"), token_is(name, "true")});
}

static void expand(struct constant_reader *reader, struct span span, const struct token *place, int depth) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the walk meets `span.end` before the list ends
    for (struct token *token = span.first; token != span.end && terms_take_step(&reader->terms); token = token->next) {
        struct token *next = token->next == span.end ? NULL : token->next;
        if (token->kind == TOKEN_NAME && token->symbol->is_namespace && token_is(next, "::")) {
            token = next;
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): token_is refuses null
        } else if (token->kind <= TOKEN_KEYWORD && token_is(next, "(") && next->partner) {
            terms_add_value(&reader->terms, (struct constant){0});
            token = next->partner;
        } else if (token->kind <= TOKEN_KEYWORD) {
            expand_name(reader, token, place, depth);
        } else {
            token = terms_add_first(&reader->terms, (struct span){token, span.end});
        }
    }
}

struct constant constant_evaluate(struct span expression, binding_list bindings) {
    struct constant_reader reader = {.bindings = bindings};
    expand(&reader, expression, expression.first, DEEPEST_EXPANSION);
    return terms_evaluate(&reader.terms);
}
