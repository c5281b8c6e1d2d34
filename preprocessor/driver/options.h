/* What gtpp needs to know about nvcc's options. Any that the table lacks is a switch that may change the code. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum option_form {
    FORM_SWITCH,
    FORM_VALUE,    /* -arch sm_90, -arch=sm_90 */
    FORM_ATTACHED, /* the same, or -Idir */
};

enum option_role {
    ROLE_CODE,    /* may change the compiled code */
    ROLE_NEUTRAL, /* cannot */
    ROLE_HOST_OPTIONS,
    ROLE_PRODUCT, /* this and the next, up to ROLE_COMPILES_NOTHING, say what to produce: left out of a trial compile */
    ROLE_PREPROCESSES,
    ROLE_LISTS_DEPENDENCIES,
    ROLE_RUNS,
    ROLE_OUTPUT,
    ROLE_OUTPUT_FOLDER,
    ROLE_DEPFILE,
    ROLE_WRITES_DEPFILE,
    ROLE_COMPILES_NOTHING,
    ROLE_INCLUDE_FOLDER,
    ROLE_SYSTEM_FOLDER,
    ROLE_FORCED_INCLUDE,
    ROLE_DEFINE,
    ROLE_UNDEFINE,
    ROLE_LANGUAGE,
    ROLE_OPTIONS_FILE,
    ROLE_INPUT, /* no option at all */
};

struct option {
    const char *short_name, *long_name;
    enum option_form form;
    enum option_role role;
};

/* Sorted by short name. */
extern const struct option nvcc_options[];
extern const size_t nvcc_option_count;

/* Null if the table lacks it. `*value` is what the word itself holds after the name, or null. */
const struct option *option_find(const char *word, const char **value);
