/* Declarations, the scopes that hold them, and what a name refers to.
 *
 * Namespaces are not told apart: a name at namespace scope stands for all its declarations there, which also keeps
 * overloads, specialisations and a class's out-of-line members together. */
#pragma once
#include "syntax/structure.h"

enum declaration_kind {
    DECLARATION_VARIABLE,
    DECLARATION_CONSTANT, /* const or constexpr, and not in device memory; or a template's value parameter */
    DECLARATION_ENUMERATOR,
    DECLARATION_ENUMERATION,
    DECLARATION_FUNCTION,
    DECLARATION_TYPE, /* a class, a member defined outside it, an alias, or a template's type parameter */
};

struct declaration {
    enum declaration_kind kind;
    struct token *name;
    struct scope *scope;
    struct statement *statement; /* null for a parameter */
    struct span template_head;
    struct span specifiers;
    struct span declarator;  /* with the initialiser */
    struct span initializer; /* after '=', or with its brackets */
    struct declaration *previous_enumerator;
    struct declaration *previous_namesake; /* in the same scope, if that has an index */
    struct token *parameters;              /* the '(' of a function */
    struct scope *members;                 /* of a class */
    bool has_body, is_indirect, is_array, is_in_namespace;
};
typedef VECTOR(struct declaration *) declaration_list;

enum scope_kind { SCOPE_CLASS, SCOPE_FUNCTION, SCOPE_BLOCK, SCOPE_LOOP };

/* Namespace scope is the null scope. */
struct scope {
    enum scope_kind kind;
    struct scope *parent;
    struct span span;
    struct span head; /* of a function or lambda: where its specifiers are */
    declaration_list declarations;
    struct table *index; /* from a symbol to its last declaration, once there are many */
    statement_list assertions;
};

struct scope *scope_open(struct arena *arena, enum scope_kind kind, struct scope *parent, struct span span);
void scope_add(struct arena *arena, struct scope *scope, struct declaration *declaration);

/* Records the unit's declarations, and gives each token its scope. */
void declarations_collect(struct unit *unit, statement_list statements);

/* The declaration outside namespace scope that `symbol` means at `place`, or null. */
struct declaration *scope_lookup(const struct symbol *symbol, const struct token *place);
/* The one of the symbol's `nested_constants` that has this very token as its name, or null. */
struct declaration *nested_constant_at(const struct token *name);
/* Whether the token is a member's name (after '.', '->' or a class's '::'), or lies in a library's namespace. */
bool name_is_foreign(const struct token *token);
/* The last token of the statement, bodies included. */
struct token *statement_last_token(const struct statement *statement);
