/* Records what one statement declares. declarations.c brings the statements, and the scopes that they are in. */
#pragma once
#include "syntax/scope.h"

/* The scopes that a declaration opens for its own parts. */
struct declared {
    struct scope *inner;   /* of a template or a function, or else the statement's own */
    struct scope *members; /* of a class that it defines, or null */
};

struct declared declare_phrase(struct unit *unit, struct statement *statement, struct scope *scope);
void declare_parameters(struct unit *unit, struct span list, struct scope *scope, bool of_template);
