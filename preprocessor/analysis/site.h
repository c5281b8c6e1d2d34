/* One site while it is analysed: the state that the passes of this folder share, and the passes in their order. */
#pragma once
#include "plan/plan.h"
#include "syntax/directive.h"
#include "syntax/scope.h"
#include "syntax/system_headers.h"

/* `name<template_arguments><<<configuration>>>(arguments)` */
struct launch {
    struct span name, template_arguments; /* the latter with its angle brackets */
    struct span geometry[GEOMETRY_COUNT], stream;
    span_list arguments;
    struct symbol *kernel;
};

/* What a param names. It has the same index as its plan_param. */
struct param_target {
    struct token *name;
    struct declaration *local; /* null for a macro, a global or a new name */
    struct node *node;
};

/* A `require` clause, or an assertion before the launch. */
struct requirement {
    struct span condition;
    struct node *node;
    bool is_debug_only;
};

typedef VECTOR(struct node *) node_list;

struct site {
    struct unit *unit;
    struct arena *arena;
    struct system_headers system_headers;
    struct plan *whole_plan;
    struct plan_site *plan;
    struct directive *directive;
    struct token *place; /* the launch's first token */
    struct launch launch;
    VECTOR(struct param_target) targets;

    struct table nodes_by_key;
    node_list nodes;
    size_t explored_count;
    struct node *root; /* uses all that a variant does */
    struct node *kernel;
    VECTOR(struct requirement) requirements;
    node_list used;   /* what the launch needs, directly or not */
    node_list varied; /* that, and what the requirements need */
};

/* Those that return false have reported an error. */
bool launch_read(struct site *site);
bool params_read(struct site *site);
void dependencies_find(struct site *site);
bool checks_pass(struct site *site);
bool combinations_list(struct site *site);
void clones_plan(struct site *site);
void twins_plan(struct site *site);
void dispatch_plan(struct site *site);
void keys_compute(struct site *site, const char *flags);

/* `reached` is all the code that the launch reaches. */
void device_data_find(struct site *site, node_list reached);
const char *keys_of_unit(struct unit *unit, const char *flags);
bool declaration_is_kernel(const struct declaration *declaration);
bool declaration_is_device_data(const struct declaration *declaration);
/* The first token that changes something when the expression is evaluated, or null. */
struct token *expression_side_effect(struct span expression);
/* A part of the launch's geometry as variants have it. */
struct span geometry_of_variants(const struct site *site, enum geometry part);
