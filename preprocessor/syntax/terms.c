#include "syntax/terms.h"

#include "constant.tab.h"
#include <errno.h>
#include <stdlib.h>

static const struct {
    const char *text;
    int kind;
} operators[] = {{"||", CONSTANT_OR},        {"&&", CONSTANT_AND},     {"==", CONSTANT_EQUAL},
                 {"!=", CONSTANT_UNEQUAL},   {"<=", CONSTANT_AT_MOST}, {">=", CONSTANT_AT_LEAST},
                 {"<<", CONSTANT_SHIFT_LEFT}};

bool terms_take_step(struct terms *terms) {
    return terms->steps++ < MOST_EXPANSION_STEPS && terms->count < MOST_TERMS;
}

static void add(struct terms *terms, int kind, struct constant value) {
    if (terms->count < MOST_TERMS)
        terms->items[terms->count++] = (struct term){kind, value};
}

void terms_add_value(struct terms *terms, struct constant value) {
    add(terms, CONSTANT_VALUE, value);
}

void terms_add_operator(struct terms *terms, char symbol) {
    add(terms, symbol, constant_of(0));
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

static int operator_kind(const struct token *token) {
    for (size_t index = 0; index < sizeof operators / sizeof *operators; index++)
        if (token_is(token, operators[index].text))
            return operators[index].kind;
    return token->symbol->text[1] ? '$' : (unsigned char)token->symbol->text[0];
}

struct token *terms_add_first(struct terms *terms, struct span span) {
    struct token *token = span.first;
    if (token_is(token, ">") && token->next != span.end && token_is(token->next, ">")) {
        add(terms, CONSTANT_SHIFT_RIGHT, constant_of(0));
        return token->next;
    }
    if (token->kind == TOKEN_NUMBER)
        terms_add_value(terms, read_integer(token->symbol->text));
    else
        add(terms, operator_kind(token), constant_of(0));
    return token;
}

int constant_grammar_lex(struct constant *value, struct terms *terms) {
    if (terms->next == terms->count)
        return 0;
    *value = terms->items[terms->next].value;
    return terms->items[terms->next++].kind;
}

/* Casts and other C++ that the grammar lacks are no mistake: the value is merely unknown. */
void constant_grammar_error(struct terms *terms, struct constant *result, const char *message) {
    (void)terms, (void)message;
    result->is_known = false;
}

struct constant terms_evaluate(struct terms *terms) {
    struct constant result = {0};
    if (terms_take_step(terms))
        constant_grammar_parse(terms, &result);
    return result;
}
