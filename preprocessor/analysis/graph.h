/* Who uses whom, as seen from one site. A node is *dependent* if it uses a param, directly or not. */
#pragma once
#include "analysis/site.h"

enum node_kind {
    NODE_ROOT, /* stands for some spans of the site or its directive */
    NODE_PARAM,
    NODE_GLOBAL,   /* all declarations of one name at namespace scope */
    NODE_OPERATOR, /* one free operator, which no name leads to */
    NODE_LOCAL,    /* a name that is visible at the site, declared in its function or class */
    NODE_MACRO,
    NODE_CONDITIONAL,
};

struct node {
    enum node_kind kind;
    size_t index; /* in the site's nodes; for a param, also in its params */
    struct symbol *symbol;
    declaration_list declarations;
    struct conditional *conditional;
    bool is_at_site; /* its names are looked up among the site's locals too */
    bool is_dependent;
    bool is_open;                  /* an outline works out its value at run time */
    bool is_shared_despite_params; /* it uses a param, but is of a kind that is never cloned */
    node_list uses, users;
};

/* Where a token's name is looked up. A macro's body has no scope of its own, so it borrows the site's or none. */
struct viewpoint {
    bool is_at_site;
    const struct macro *macro;
};

void graph_create(struct site *site);
struct node *graph_root(struct site *site);
/* Adds all that the span uses, directly or not, and updates what is dependent. */
void graph_use_span(struct site *site, struct node *user, struct span span, bool is_at_site);
void graph_use_node(struct site *site, struct node *user, struct node *used);
void graph_make_dependent(struct site *site, struct node *node);
struct node *graph_global(struct site *site, struct symbol *symbol);
struct node *graph_operator(struct site *site, struct declaration *declaration);
/* Null unless the graph has met it. */
struct node *graph_find_conditional(const struct site *site, const struct conditional *conditional);
/* Whether the site itself, or its locals, use the macro. */
bool graph_has_site_macro(const struct site *site, const struct symbol *symbol);
/* The declared thing that the token names, or null. Macros are not considered. */
struct node *graph_resolve(struct site *site, const struct token *token, struct viewpoint viewpoint);
bool graph_span_is_dependent(struct site *site, struct span span);

/* What `start` reaches, in a stable order, without `start`. Locals are entered only if `enters` says so. */
node_list graph_reach(struct site *site, struct node *start, bool (*enters)(const struct node *local));
bool node_is_dependent(const struct node *node);
bool node_is_lambda(const struct node *local);
bool node_always(const struct node *node);
bool node_never(const struct node *node);

/* The declaration's tokens: up to three runs. */
struct extent {
    struct span parts[3];
};
struct extent declaration_extent(const struct declaration *declaration);

/* The param that gives this constant, inside a kernel, a helper or a class, its value; or null. */
struct node *graph_param_of_nested(struct site *site, const struct declaration *declaration);
/* The param whose declaration inside a region has this name, or null. */
struct node *graph_param_declared_by(const struct site *site, const struct token *name,
                                     const struct declaration **declaration);
/* A param that seemed a new name turns out to be such a constant. */
void param_adopt_nested_constant(struct site *site, size_t index, const struct declaration *constant);

/* Calls `visit` for the span's tokens and for the live preprocessor lines among them, leaving out directives. */
void span_visit(struct span span, void (*visit)(void *context, struct token *token), void *context);
