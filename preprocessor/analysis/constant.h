/* Works out integer expressions through the user's macros and constants, where that is certain without a compiler. */
#pragma once
#include "base/arithmetic.h"
#include "syntax/scope.h"

/* A name whose value is given, or is said to be unknown, whatever the source declares. */
struct binding {
    const struct symbol *symbol;
    struct constant value;
};
typedef VECTOR(struct binding) binding_list;

struct constant constant_evaluate(struct span expression, binding_list bindings);
