/* An integer expression as a flat run of values and operators, which grammar/constant.y evaluates.
 * What a name stands for is the caller's business. */
#pragma once
#include "base/arithmetic.h"
#include "syntax/token.h"

/* Past these an expression's value is unknown. They also end macros that refer to themselves, or that multiply. */
enum { MOST_TERMS = 1024, MOST_EXPANSION_STEPS = 16384, DEEPEST_EXPANSION = 32 };

struct terms {
    struct term {
        int kind;
        struct constant value;
    } items[MOST_TERMS];
    size_t count, next, steps;
};

/* Counts a step of expansion, which may add no term. False once the expression is past a limit. */
bool terms_take_step(struct terms *terms);
void terms_add_value(struct terms *terms, struct constant value);
void terms_add_operator(struct terms *terms, char symbol);
/* Adds the number or operator that the span begins with, and returns its last token. */
struct token *terms_add_first(struct terms *terms, struct span span);
struct constant terms_evaluate(struct terms *terms);
