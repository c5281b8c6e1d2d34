/* Expands an expression's names into a flat run of terms, which grammar/constant.y then evaluates. */
#include "analysis/constant.h"

#include "constant.tab.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Past these an expression is left to the compiler; they also end macros that refer to themselves. */
enum { MOST_TERMS = 1024, DEEPEST_EXPANSION = 32 };

struct term {
    int kind;
    struct constant value;
};

struct constant_reader {
    binding_list bindings;
    struct term terms[MOST_TERMS];
    size_t count, next;
};

static const struct {
    const char *text;
    int kind;
} operators[] = {{"||", CONSTANT_OR},        {"&&", CONSTANT_AND},     {"==", CONSTANT_EQUAL},
                 {"!=", CONSTANT_UNEQUAL},   {"<=", CONSTANT_AT_MOST}, {">=", CONSTANT_AT_LEAST},
                 {"<<", CONSTANT_SHIFT_LEFT}};

static void expand(struct constant_reader *reader, struct span span, const struct token *place, int depth);

static void add(struct constant_reader *reader, int kind, struct constant value) {
    if (reader->count < MOST_TERMS)
        reader->terms[reader->count++] = (struct term){kind, value};
}

static struct constant read_integer(const char *text) {
    char digits[80] = "", *rest = NULL;
    size_t length = 0;
    for (; *text && length + 1 < sizeof digits; text++)
        if (*text != '\'')
            digits[length++] = *text;
    bool is_binary = digits[0] == '0' && (digits[1] == 'b' || digits[1] == 'B');
    errno = 0;
    long long number = is_binary ? strtoll(digits + 2, &rest, 2) : strtoll(digits, &rest, 0);
    return (struct constant){errno == 0 && !*text && !rest[strspn(rest, "uUlL")], number};
}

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
static const struct macro *certain_macro(const struct symbol *symbol, const struct token *place) {
    const struct macro *found = NULL;
    VECTOR_EACH (macro, symbol->macros) {
        if ((*macro)->line->order > place->order || (found && !found->is_undefinition && is_default(*macro)))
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
    add(reader, '(', constant_of(0));
    add(reader, CONSTANT_VALUE, constant_of(steps));
    if (!span_is_empty(value)) {
        add(reader, '+', constant_of(0));
        add(reader, '(', constant_of(0));
        expand(reader, token_is(value.first, "{") ? token_inside(value.first) : value, constant->name, depth);
        add(reader, ')', constant_of(0));
    }
    add(reader, ')', constant_of(0));
}

static void expand_name(struct constant_reader *reader, const struct token *name, const struct token *place,
                        int depth) {
    VECTOR_EACH (binding, reader->bindings) {
        if (binding->symbol == name->symbol) {
            add(reader, CONSTANT_VALUE, binding->value);
            return;
        }
    }
    const struct macro *macro = depth ? certain_macro(name->symbol, place) : NULL;
    const struct declaration *constant =
        depth && !name->symbol->macros.count ? certain_constant(name->symbol, place) : NULL;
    if (macro)
        expand(reader, macro->body, place, depth - 1);
    else if (constant)
        expand_constant(reader, constant, depth - 1);
    else
        add(reader, CONSTANT_VALUE, (struct constant){token_among(name, "true false"), token_is(name, "true")});
}

static int operator_kind(const struct token *token) {
    for (size_t index = 0; index < sizeof operators / sizeof *operators; index++)
        if (token_is(token, operators[index].text))
            return operators[index].kind;
    return token->symbol->text[1] ? '$' : (unsigned char)token->symbol->text[0];
}

static void expand(struct constant_reader *reader, struct span span, const struct token *place, int depth) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the walk meets `span.end` before the list ends
    for (struct token *token = span.first; token != span.end && reader->count < MOST_TERMS; token = token->next) {
        struct token *next = token->next == span.end ? NULL : token->next;
        if (token->kind == TOKEN_NAME && token->symbol->is_namespace && token_is(next, "::")) {
            token = next;
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): token_is refuses null
        } else if (token->kind <= TOKEN_KEYWORD && token_is(next, "(") && next->partner) {
            add(reader, CONSTANT_VALUE, (struct constant){0});
            token = next->partner;
        } else if (token->kind <= TOKEN_KEYWORD) {
            expand_name(reader, token, place, depth);
        } else if (token->kind == TOKEN_NUMBER) {
            add(reader, CONSTANT_VALUE, read_integer(token->symbol->text));
        } else if (token_is(token, ">") && token_is(next, ">")) {
            add(reader, CONSTANT_SHIFT_RIGHT, constant_of(0));
            token = next;
        } else {
            add(reader, operator_kind(token), constant_of(0));
        }
    }
}

int constant_grammar_lex(struct constant *value, struct constant_reader *reader) {
    if (reader->next == reader->count)
        return 0;
    *value = reader->terms[reader->next].value;
    return reader->terms[reader->next++].kind;
}

/* Casts and other C++ that the grammar lacks are no mistake: the value is merely unknown. */
void constant_grammar_error(struct constant_reader *reader, struct constant *result, const char *message) {
    (void)reader, (void)message;
    result->is_known = false;
}

struct constant constant_evaluate(struct span expression, binding_list bindings) {
    struct constant result = {0};
    struct constant_reader reader = {.bindings = bindings};
    expand(&reader, expression, expression.first, DEEPEST_EXPANSION);
    if (reader.count < MOST_TERMS)
        constant_grammar_parse(&reader, &result);
    return result;
}
