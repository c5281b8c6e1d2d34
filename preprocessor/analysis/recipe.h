/* The passes for a site that has too many combinations to compile them in. */
#pragma once
#include "analysis/graph.h"

/* Why every variant must be compiled in all the same, or null. */
const char *recipe_hindrance(struct site *site);
void recipe_plan(struct site *site);

/* All that the kernel and its template arguments reach. */
node_list recipe_kernel_code(struct site *site);
const struct symbol *recipe_symbol_of(struct site *site, const struct plan_global *global);
bool kernel_is_template(const struct node *kernel);
bool declaration_is_constant_memory(const struct declaration *variable);

/* Parts of recipe_plan. */
void outline_plan(struct site *site);
void omissions_plan(struct site *site, node_list kernel_code);
/* Whether no #if in the code can come out otherwise without the system's headers. */
bool omissions_are_harmless(const struct site *site, node_list kernel_code);
/* Null if the kernel's instance cannot be named outside the site's function. */
struct plan_item *instance_plan(struct site *site);
