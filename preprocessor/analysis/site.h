/* One site while it is analysed: the state that the passes of this folder share, and the passes in their order. */
#pragma once
#include "analysis/analyse.h"
#include "analysis/sightings.h"
#include "syntax/scope.h"
#include "syntax/system_headers.h"

/* `name<template_arguments><<<configuration>>>(arguments)` */
struct launch {
    struct span name, template_arguments; /* the latter with its angle brackets */
    struct span geometry[GEOMETRY_COUNT], stream;
    span_list arguments;
    struct symbol *kernel;
};

/* A loop below an `unroll` directive. */
struct loop {
    const struct directive *directive;
    struct token *line;
    bool is_reached;
};
typedef VECTOR(struct loop) loop_list;

/* What a param names. It has the same index as its plan_param. */
struct param_target {
    struct token *name;
    struct declaration *local; /* null for a macro, a global or a new name */
    declaration_list inner;    /* its declarations inside a region */
    const struct loop *loop;   /* that it unrolls */
    struct node *node;
};

/* A `require` clause, or an assertion before the launch. */
struct requirement {
    struct span condition;
    struct node *node;
    bool is_debug_only;
};

typedef VECTOR(struct node *) node_list;

/* Code that counts in the keys of many sites, read once so that the work does not grow with sites times source. */
struct shared_part {
    const char *key;   /* null until a site needs it */
    node_list notable; /* what it reaches that matters beyond the key: device data, and functions defined elsewhere */
};

struct shared_parts {
    struct shared_part library_macros, surroundings, classes;
};

struct site {
    struct unit *unit;
    struct arena *arena;
    struct system_headers system_headers;
    struct plan *whole_plan;
    struct shared_parts *shared;
    struct plan_site *plan;
    struct directive *directive;
    const struct directive *inherited; /* the kernel's, if it has one */
    loop_list loops;                   /* all of the unit's */
    const char *noun;                  /* "launch" or "region", for messages */
    struct span span;                  /* the launch without its semicolon; the whole region, or a function's body */
    struct token *place;               /* its first token */
    struct statement *holder;          /* see struct sighting */
    struct launch launch;
    bool is_function;
    bool is_outline; /* this copy of the site has only what its host code needs */
    VECTOR(struct param_target) targets;

    struct table nodes_by_key;
    node_list nodes;
    size_t explored_count;
    struct node *root;   /* uses all that a variant does */
    struct node *kernel; /* null for a region */
    VECTOR(struct requirement) requirements;
    node_list used;   /* what the launch needs, directly or not */
    node_list varied; /* that, and what the requirements need */
};

/* Those that return false have reported an error. */
bool launch_read(struct site *site, const struct sighting *sighting);
bool region_read(struct site *site, const struct sighting *sighting);
bool params_read(struct site *site);
void dependencies_find(struct site *site);
bool checks_pass(struct site *site);
void twins_plan(struct site *site);
void dispatch_plan(struct site *site);
void variables_plan(struct site *site);
void excerpt_plan(struct site *site);
void keys_compute(struct site *site, const char *flags);
bool combinations_plan(struct site *site, const struct analysis_terms *terms);

/* Each must have a declaration. */
void nodes_sort_by_position(node_list nodes);
/* For a site or its outline. */
struct plan_host_code host_code_plan(struct site *site);
plan_item_list clones_of(struct site *site);

/* Parts of checks_pass and dispatch_plan. */
void locals_check(struct site *site);
void region_check(struct site *site);
void region_plan(struct site *site);
/* Part of variables_plan. */
void paths_note(struct site *site);
/* The region's own tokens, and those of the functions, lambdas and macros that it reaches. */
span_list variables_code(struct site *site);

/* Whether it is passed by value to the function that is the region. Null is none. */
bool is_own_parameter(const struct site *site, const struct declaration *variable);

/* False, with an error, unless the directive is an `unroll` above a loop in device code. */
bool loop_read(struct unit *unit, const struct directive *directive);
/* Those that the site reaches, which it marks. */
loop_list loops_reached(const struct site *site);

/* The kernel that a launch names, or null if it names none directly. */
struct symbol *launch_kernel(struct span launch);
/* The kernel that the statement declares, or null. */
const struct declaration *statement_kernel(const struct statement *statement);
bool is_in_body(const struct token *token);
/* The innermost function or lambda whose body holds the token; null also if a macro writes its head. */
const struct scope *function_around(const struct token *token);
bool is_in_device_code(const struct token *token);
bool span_holds(struct span span, const struct token *token);
/* Reports an error, and returns false. */
bool site_refuse(struct site *site, struct location where, const char *message);
/* `reached` is all the code that the launch reaches, and may name a thing twice. */
void device_data_find(struct site *site, node_list reached);
bool device_data_is_in(const struct node *node);
/* Whether macros declare some, so that any code may name it. */
bool device_data_is_guessed(const struct unit *unit);
const char *keys_of_unit(struct unit *unit, const char *flags);
bool declaration_is_kernel(const struct declaration *declaration);
bool declaration_is_device_data(const struct declaration *declaration);
/* The first token that changes something when the expression is evaluated, or null. */
struct token *expression_side_effect(struct span expression);
/* A part of the launch's geometry as variants have it. */
struct span geometry_of_variants(const struct site *site, enum geometry part);
