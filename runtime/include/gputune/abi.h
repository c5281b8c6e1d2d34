/* What a program built by gtpp and libgputune.so say to each other. Nothing here is meant for hand-written code.
 * A new version only adds members at the ends of gputune_call, gputune_choice, gputune_trial and gputune_services, so
 * older programs stay tuned. */
#ifndef GPUTUNE_ABI_H
#define GPUTUNE_ABI_H
#include <stddef.h>

#define GPUTUNE_VERSION "0.1.0"
#define GPUTUNE_ABI_VERSION 6
#define GPUTUNE_DECISIONS_FORMAT 1 /* of the file that gputune exports and gtpp builds in */

enum {
    GPUTUNE_MOST_PARAMS = 16,
    GPUTUNE_MOST_POINTS = 1 << 30,
    GPUTUNE_MOST_ARGUMENTS = 256,
    GPUTUNE_ARGUMENT_BYTES = 4096,
    GPUTUNE_ORIGINAL = -1, /* in place of a combination's index */
};

/* A vector counts as its elements. */
enum gputune_type {
    GPUTUNE_OPAQUE,
    GPUTUNE_INT8,
    GPUTUNE_INT16,
    GPUTUNE_INT32,
    GPUTUNE_INT64,
    GPUTUNE_UINT8,
    GPUTUNE_UINT16,
    GPUTUNE_UINT32,
    GPUTUNE_UINT64,
    GPUTUNE_HALF,
    GPUTUNE_BFLOAT16,
    GPUTUNE_FLOAT,
    GPUTUNE_DOUBLE,
};

enum gputune_value_kind { GPUTUNE_ABSENT, GPUTUNE_NUMBER, GPUTUNE_IDENTIFIER };

struct gputune_value {
    enum gputune_value_kind kind;
    long long number;
    const char *identifier; /* in a recipe's site, also a number's spelling if only the compiler could work it out */
};

struct gputune_param {
    const char *name;
    const struct gputune_value *values;
    unsigned value_count;
    int is_compiled; /* into the site's host code, which has a case for each of its values */
};

/* One value for each compiled param, the last varying fastest. It was built unless one of these is set. */
struct gputune_combination {
    const char *failed_requirement, *compile_error;
};

struct gputune_site {
    const char *name, *file;
    unsigned line, toolkit_version;
    const char *code_key, *requirements_key, *reference_key; /* the last is null without a reference */
    int calls_external_code, has_external_reference, has_sections;
    int is_region, kernel_is_elsewhere;
    int is_exact;
    double absolute_tolerance, relative_tolerance; /* below zero for the default */
    const struct gputune_param *params;
    unsigned param_count;
    const struct gputune_combination *combinations;
};

/* A line of the user's source. A list of these ends with a null file. */
struct gputune_line {
    const char *file;
    unsigned number;
    const char *text;
};

/* In a carried source, what lies between the first two is repeated for each variant, with its own suffix and values. */
#define GPUTUNE_HOLE "@gputune:"
#define GPUTUNE_HOLE_BEGIN GPUTUNE_HOLE "begin@"
#define GPUTUNE_HOLE_END GPUTUNE_HOLE "end@"
#define GPUTUNE_HOLE_SUFFIX GPUTUNE_HOLE "suffix@"
#define GPUTUNE_HOLE_VALUE GPUTUNE_HOLE "value:" /* then the param's index, and an @ */

/* A list of these begins with the main file, and ends with a null name. */
struct gputune_file {
    const char *name, *text;
};

/* A variant that was known to win when the program was built, and so is compiled in. */
struct gputune_built {
    int combination;                            /* GPUTUNE_ORIGINAL ends a list */
    unsigned short digits[GPUTUNE_MOST_PARAMS]; /* for each constant param, the index of its value */
    const char *config;                         /* every param's value, as NAME=value between line breaks */
};

/* How to compile the variants of a site that has too many to hold them. Its cases describe the launch alone, and give
 * the kernel as written. Lists of texts end with null. */
struct gputune_recipe {
    unsigned constant_params,
        code_params; /* a bit for each that is a macro or a constant; and that shapes the kernel */
    const struct gputune_built *built;
    const char *kernel;
    const char *const *constants; /* the __constant__ variables that it reads */
    /* The unit, and the kernel's own code without the host's headers; either may have no file. */
    const struct gputune_file *whole, *lean;
    const char *nvcc, *directory, *architectures;
    const char *const *flags;
};

/* A line of a decisions file. A list of these ends with a null device. */
struct gputune_built_decision {
    const char *device;
    const char *winner; /* its config in JSON; empty for the original */
    unsigned long long context[2], signature;
    unsigned family, space; /* parts of those keys: enough to say why it does not hold, and to choose among two */
    int was_predicted;
};

struct gputune_argument {
    unsigned short offset, size;
    unsigned char type; /* of the value, or of what the pointer points at */
    unsigned char is_pointer, is_writable;
    const char *name; /* null if the launch's list of names has it */
};

/* A launch with its arguments converted and packed as the kernel takes them. For a region it has no geometry, and its
 * arguments are the values of variables: first those that depend on a param, which are all that a variant has. */
struct gputune_launch {
    const void *kernel;
    const char *instance;       /* tells a template's instances and a name's overloads apart */
    const char *argument_names; /* separated by commas */
    unsigned grid[3], block[3];
    size_t shared_bytes;
    unsigned argument_count, used_bytes;
    struct gputune_argument arguments[GPUTUNE_MOST_ARGUMENTS];
    unsigned char bytes[GPUTUNE_ARGUMENT_BYTES] __attribute__((aligned(64)));
};

/* A variable in device memory that the sites with this code key can reach. */
struct gputune_global {
    const char *code_key, *name;
    enum gputune_type type;
    const void *(*host_address)(void); /* null if the name is only a guess */
    const struct gputune_global *next;
};

struct gputune_section {
    const char *name;
    const void *begin;
    long long bytes; /* below zero for the rest of the allocation */
    enum gputune_type type;
    int is_scratch;
};

enum gputune_trait {
    GPUTUNE_UNSET = 1 << 0,        /* the region does not read the value that it finds */
    GPUTUNE_PRIVATE = 1 << 1,      /* nothing reads it after the region */
    GPUTUNE_ONE_OBJECT = 1 << 2,   /* it points at a struct, and not at an array of them */
    GPUTUNE_KEEPS_TARGET = 1 << 3, /* the region writes no host memory through it */
    GPUTUNE_CONST = 1 << 4,
    GPUTUNE_CONST_TARGET = 1 << 5,
    GPUTUNE_SEALED = 1 << 6, /* copying its bytes back would not restore it */
    GPUTUNE_SEALED_TARGET = 1 << 7,
    GPUTUNE_HIDES_POINTERS = 1 << 8, /* its target is an array of pointers */
    GPUTUNE_LEADS_ON = 1 << 9,       /* it is called, or used with an arrow, so being const protects nothing */
    GPUTUNE_POLYMORPHIC = 1 << 10,   /* it may be part of a larger object */
};

/* Gives a container this many bytes of elements, unless that is below zero. Returns them, and sets their size. */
typedef void *gputune_resizer(void *container, long long bytes, size_t *size);

/* A host variable that a region names. Its target is what a pointer points at, or a container holds. */
struct gputune_variable {
    const char *name;
    unsigned traits;
    void *address, *target;
    size_t size;
    long long target_size; /* below zero if unknown */
    enum gputune_type type, target_type;
    gputune_resizer *resize; /* null unless it is a container that can grow */
};

/* What the library offers to the code of the `out`, `scratch` and `reference` clauses, and to a region's. */
struct gputune_services {
    void *context;
    int calls_reference; /* otherwise its arguments are only shown */
    void (*section)(void *context, const struct gputune_section *section);
    /* The host copy of a device address; any other address unchanged. */
    void *(*host_pointer)(void *context, const void *pointer);
    /* Notes a value, and replaces the device addresses in it if `may_change`. */
    void (*host_value)(void *context, void *bytes, size_t size, int may_change);
    void (*variable)(void *context, const struct gputune_variable *variable);
    /* From version 5 on, and null unless it is wanted: told before host_pointer what an argument points at. */
    void (*pointer_type)(void *context, const void *pointer, enum gputune_type type);
};

/* Called in place of abort() when an assert fails while the library is trying a variant's host code. */
typedef void gputune_escape(const char *assertion);

/* What a region's calls of the CUDA runtime need to know during one run. */
struct gputune_trial {
    int is_validated; /* and not timed */
    const void *context;
    int (*may_free)(const void *context, const void *address);
    /* From version 3 on: gives up the trials' own GPU memory, if an allocation of this size would then succeed. */
    int (*make_room)(const void *context, size_t bytes);
};

struct gputune_call {
    unsigned abi_version; /* always first */
    const struct gputune_site *site;
    void **site_state; /* the library's own; null at first */
    const struct gputune_launch *written;
    const struct gputune_value *original_values;
    const struct gputune_value *keys; /* each with its expression as the identifier */
    unsigned key_count;
    void *stream;
    const void *marker; /* a kernel that only the module with the site's kernels has */
    const struct gputune_global *globals;

    void *context;
    /* Returns null, or why the variant cannot run. `numbers` has one for each param. */
    const char *(*describe)(void *context, int combination, const long long *numbers, struct gputune_launch *launch);
    void (*list_sections)(void *context, const struct gputune_services *services);
    /* Returns 0 if it threw. */
    int (*run_reference)(void *context, const struct gputune_services *services);
    void (*set_escape)(gputune_escape *escape);
    /* Through the program's own CUDA runtime; null on failure. */
    const char *(*kernel_name)(const void *kernel);
    void *(*kernel_function)(const void *kernel);

    /* For a region only. */
    int is_capturing, has_pending_error;
    void (*list_variables)(void *context, const struct gputune_services *services);
    /* Returns null, or why the run failed. */
    const char *(*run)(void *context, int combination, const long long *numbers, const struct gputune_trial *trial);

    /* From version 2 on. */
    const char *metric;                  /* to minimize; null for time */
    const struct gputune_recipe *recipe; /* null if every variant is compiled in */

    /* From version 3 on. */
    const int *open_captures; /* for a region: how many any thread is seen to have begun, at each moment */

    /* From version 4 on. */
    const struct gputune_line *excerpt; /* the site and its params, for people */

    /* From version 6 on. */
    const struct gputune_built_decision *decisions; /* null if the build had no file of them */
};

struct gputune_choice {
    int combination;
    int is_lasting; /* the same launch would get the same answer again */
    long long numbers[GPUTUNE_MOST_PARAMS];
    int has_run; /* a trial of the region as written could not be undone, and stands as the program's own run */

    /* From version 2 on: a variant that was compiled on demand starts `kernel`. Unless `prepare` is null, it comes
     * before each launch, with the driver's handle of the kernel as written; if it returns 0, the original must run. */
    const void *kernel, *code;
    int (*prepare)(const void *code, void *written_function, void *stream);
};

/* The library's one entry point. `choice` comes in as the original, and stays so unless a variant is validated. */
typedef void gputune_choose_function(const struct gputune_call *call, struct gputune_choice *choice);

#endif
