/* A kernel as a caller sees it, and what its body hints at. */
#pragma once
#include "syntax/scope.h"

enum parameter_kind {
    PARAMETER_INTEGER,
    PARAMETER_OTHER_VALUE,
    PARAMETER_ARRAY,
    PARAMETER_TEMPLATE_VALUE,
    PARAMETER_TEMPLATE_TYPE,
};

struct kernel_parameter {
    enum parameter_kind kind;
    struct token *name;
    struct span type; /* of an array's elements; with its qualifiers */
    struct span default_value;
    bool is_read_only;
};

struct kernel {
    const struct declaration *declaration;
    const char *name;
    string_list namespaces;                     /* the outermost first; an unnamed one is "" */
    VECTOR(struct kernel_parameter) parameters; /* the template's first */
    struct span body;
    struct span most_threads; /* from its __launch_bounds__, or empty */
    size_t dimensions;        /* that its indexes have */
    bool has_dynamic_shared_memory;
};

/* False, with an error, if a test cannot call it. */
bool kernel_read(struct unit *unit, const struct declaration *declaration, struct kernel *kernel);
/* Null if it has none of that name. */
const struct kernel_parameter *kernel_parameter(const struct kernel *kernel, const struct symbol *name);
/* Whether the body does nothing with the pointer but assign to its elements, if even that. */
bool kernel_only_assigns(const struct kernel *kernel, const struct symbol *pointer);
/* An integer of fewer bits than an int. */
bool parameter_is_narrow(const struct kernel_parameter *parameter);
bool parameter_is_of_template(const struct kernel_parameter *parameter);
