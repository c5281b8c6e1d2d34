/* Copies the user's text into snippets, renaming what depends on a param, and keeps it under the right #if lines. */
#pragma once
#include "analysis/graph.h"

/* As it is, for the original. */
snippet copy_verbatim(struct site *site, struct span span);
void copy_varied(struct site *site, snippet *to, struct span span, struct viewpoint viewpoint);
/* The same, without the tokens in `words`. */
void copy_varied_without(struct site *site, snippet *to, struct span span, struct viewpoint viewpoint,
                         const char *words);
/* A constant, a variable, an enumerator, a function or a type, as a statement of its own. */
void copy_declaration(struct site *site, snippet *to, const struct node *node, const struct declaration *declaration);
/* Whether the site is an outline in which the node is no constant. */
bool copy_is_open(const struct site *site, const struct node *node);
/* The name that a local or a param has in a variant's host code. */
const char *copy_local_name(struct site *site, const struct node *node);

/* Adds the #if lines under which text from `branch` is live when it stands in `destination`. */
void copy_guard(struct site *site, snippet *before, snippet *behind, const struct branch *branch,
                const struct branch *destination);
/* The lines of the branch's conditional, from its #if up to the branch's own. */
void copy_conditions(struct site *site, snippet *to, const struct branch *branch);
/* A macro that is defined once the preprocessor has entered the branch. */
const char *copy_branch_marker(struct site *site, const struct branch *branch);
/* The outermost conditional around the branch that depends on a param, or null. */
const struct conditional *copy_dependent_conditional(const struct site *site, const struct branch *branch);
/* The end of the token, as a place to add text at. */
struct location copy_insertion_point(struct site *site, const struct token *token);
/* The macros to define anew for text that stands at `place`. */
struct plan_macros copy_macros(struct site *site, const struct token *place, bool is_at_site);
