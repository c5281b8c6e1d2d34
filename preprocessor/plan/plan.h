/* What analysis hands to emit: which text to copy where, with holes for what differs between variants.
 *
 * A param is *compiled* if it is a macro, a constant or a count to unroll by. A *combination* gives each compiled param
 * one value; it gets its own clones of the declarations that depend on them, told apart by a suffix. Other params vary
 * at run time.
 *
 * A site with too many combinations has a *recipe* instead. Its combinations are then *outlines*, which give values
 * only to the params that host code needs as constants and start no clone of the kernel, and after those the known
 * winners.
 */
#pragma once
#include "base/source.h"
#include "gputune/abi.h"
#include <stdbool.h>

enum piece_kind {
    PIECE_TEXT,
    PIECE_POSITION, /* what follows came from `where` */
    PIECE_SUFFIX,   /* the combination's suffix */
    PIECE_VALUE,    /* the value of `param` */
};

struct piece {
    enum piece_kind kind;
    const char *text;
    size_t length, param;
    struct location where;
};
typedef VECTOR(struct piece) snippet;

void snippet_add_text(struct arena *arena, snippet *to, const char *text);
void snippet_add_snippet(struct arena *arena, snippet *to, snippet from);

enum param_kind {
    PARAM_MACRO,
    PARAM_CONSTANT,
    PARAM_UNROLL,
    PARAM_VARIABLE,
    PARAM_NEW,
    PARAM_BLOCK, /* an axis of the block: the first three params of a directive that names none */
};

struct plan_value {
    const char *text;
    bool is_identifier; /* no number at all, such as float4 */
    bool is_known;      /* `number` holds it; otherwise only the compiler can work it out */
    long long number;
};

struct plan_param {
    const char *name;
    enum param_kind kind;
    VECTOR(struct plan_value) values;
    const char *original; /* an expression, at the site, for its value as written; null if there is none */
    bool is_open;         /* compiled, but a number at run time to an outline */
    bool shapes_code;     /* with a recipe: the kernel depends on it */
};

struct plan_combination {
    const struct plan_value **values; /* for each param; null if it is not compiled, or is open in an outline */
    bool is_outline;
    string_list winners; /* the known ones that have these values */
    const char *suffix;
    const char *label;              /* such as "TILE=8 PAD=1" */
    const char *failed_requirement; /* known to be false without running */
    const char *compile_error;      /* set by the driver, as is the next */
    size_t error_line;              /* zero if unknown */
};

/* Macros that must differ while a clone or a variant's host code is compiled, besides the params themselves. */
struct plan_macros {
    string_list names;
    snippet definitions;
};

/* A declaration of the kernel, from which its host twin is written. */
struct plan_twin {
    snippet template_head, name, parameters;
    string_list template_arguments, parameter_names;
    bool is_template, is_qualified, has_body, is_using_declaration;
};

/* Code to add after a declaration: its clone or its twin. */
struct plan_item {
    const void *identity; /* the same for the same declaration at every site */
    struct location after;
    struct plan_macros macros;
    snippet before, code, behind; /* the code, between the #if lines that it needs */
    struct plan_twin *twin;       /* if set, stands for the code */
};
typedef VECTOR(struct plan_item) plan_item_list;

/* Part of the launch. `varied` is empty if every variant can use it as written. */
struct plan_operand {
    snippet written, varied;
    bool is_evaluated_once, is_overridden;
};

struct plan_section {
    const char *name;
    bool is_scratch;
    snippet pointer, first, count;
};

/* A __device__, __constant__ or __managed__ variable that the kernel can reach. */
struct plan_global {
    const char *name;
    struct location after;
    bool is_guess; /* only a name, which may be no variable's, and has no place */
};

struct plan_reference {
    snippet callee;
    VECTOR(struct plan_operand) arguments; /* those that are not plain literals are evaluated once */
    const char *key;                       /* null without a reference */
    bool is_external;
};

struct plan_key {
    const char *text;
    snippet value;
};

/* A host variable at namespace scope that a region can reach. */
struct plan_host_global {
    const char *name;
    unsigned traits;
    struct location after;
};

/* The user's text stays where it is, as the original. Code is added before it and after its last token. */
struct plan_region {
    struct location last;
    snippet result_type; /* empty for a statement or a constructor */
    snippet varied;
    snippet variables, recomputed; /* statements that note the original's variables, and a variant's own */
    VECTOR(struct plan_host_global) globals;
    bool names_its_function; /* with __func__ */
};

/* The statement with the macro call that a launch is an argument of. The launch's code goes before it. */
struct plan_holder {
    struct location first, last;
    bool needs_braces;
};

/* What a variant needs on the host. */
struct plan_host_code {
    struct plan_macros macros;
    snippet locals;         /* recomputes them */
    snippet checked_locals; /* the same, with the requirements among them */
};

typedef VECTOR(struct location) location_list;

struct plan_recipe {
    struct plan_host_code outline;
    plan_item_list outline_clones;
    string_list constants;

    /* The text that each carried source leaves out. */
    location_list whole_omissions, lean_omissions;
    bool has_lean_source;
    plan_item_list lean_clones;
    struct plan_item *instance; /* makes a template's instance in the lean source, which has no site */
};

/* A line of source, for people to read. */
struct plan_line {
    const char *path;
    size_t number;
    const char *text;
};

/* A line of a decisions file. */
struct plan_decision {
    struct location where;
    const char *site;
    const char *values; /* the winner's, as NAME=value between line breaks */
    size_t value_count;
    struct gputune_built_decision built;
};
typedef VECTOR(struct plan_decision) decision_list;

struct plan_site {
    const char *name, *code_key;
    const char *kernel;         /* by which messages name its clones; for a region, the first that is cloned */
    struct plan_region *region; /* null for a launch */
    struct plan_holder *holder;
    const char *clauses_key; /* of the requirements, which can keep a variant from compiling but change no result */
    bool calls_external_code, kernel_is_elsewhere;
    struct location statement; /* for a region, the empty place before it */
    struct plan_line place;    /* of the statement, as the log names it */
    size_t block_dimensions;   /* of the block as written, if the source shows that; or else 0 */
    VECTOR(struct location) directive_lines;
    VECTOR(struct plan_line) excerpt;
    const char *enabling_macro; /* if the directive is under a conditional that the launch is not */

    VECTOR(struct plan_param) params;
    VECTOR(struct plan_combination) combinations; /* the last compiled param varies fastest */
    plan_item_list twins, clones;
    VECTOR(struct plan_global) globals;

    bool has_decisions_file;
    decision_list decisions; /* those that may be this site's */

    struct plan_recipe *recipe; /* null if every combination is compiled in */
    struct plan_host_code host;
    snippet kernel_name;
    bool is_kernel_cloned;
    bool borrows_ceil_div; /* a clause uses it, and the program has none of its own */
    struct plan_operand template_arguments, grid, block, shared, stream;
    VECTOR(struct plan_operand) arguments;

    const char *metric; /* null for time */
    VECTOR(struct plan_key) keys;
    VECTOR(struct plan_section) sections;
    struct plan_reference reference;
    bool is_exact;
    double absolute_tolerance, relative_tolerance; /* below zero for the default */
};

/* A line to add to the user's text. Even an empty one puts the line numbers right again. */
struct plan_mark {
    struct location where;
    const char *text;
};

struct plan_inclusion {
    struct location name;
    const struct source *header;
};

/* A header that -include names. */
struct plan_forced {
    const char *name;
    const struct source *header; /* null for one of the system's */
};

struct plan {
    const struct source *main;
    const char *unit_key; /* of all the unit's code, without comments and directives */
    VECTOR(struct plan_site) sites;
    VECTOR(struct location) directive_lines;
    string_list own_calls; /* those that region.cuh would rename, and that the program declares for itself */
    VECTOR(struct plan_mark) marks;
    VECTOR(struct plan_inclusion) inclusions;
    VECTOR(struct plan_forced) forced;
};

bool param_is_compiled(const struct plan_param *param);
/* Whether the site's host code has a case for each of its values. */
bool param_has_cases(const struct plan_param *param);
/* The type that its values have as literals. */
const char *param_number_type(const struct plan_param *param);
bool site_compiles_on_demand(const struct plan_site *site);
bool combination_is_built(const struct plan_combination *combination);
bool site_tunes_block(const struct plan_site *site);
