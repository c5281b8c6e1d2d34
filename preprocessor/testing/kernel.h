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
    bool is_two_dimensional, has_dynamic_shared_memory;
};

/* False, with an error, if a test cannot call it. */
bool kernel_read(struct unit *unit, const struct declaration *declaration, struct kernel *kernel);
/* Null if it has none of that name. */
const struct kernel_parameter *kernel_parameter(const struct kernel *kernel, const struct symbol *name);
bool parameter_is_of_template(const struct kernel_parameter *parameter);
