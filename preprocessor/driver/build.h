/* Compiles translated sources. One variant that does not compile fails its whole file, so the build finds such
 * variants, drops them and tries again. */
#pragma once
#include "driver/command.h"
#include "emit/emit.h"

struct input {
    struct command_argument *argument;
    struct plan *plan;
    struct emit_options options;
    translation files;
    bool has_computed_include;
    bool is_known_to_compile; /* under plain nvcc */
};
typedef VECTOR(struct input) input_list;

/* Each input's options must name an existing folder of its own. Returns gtpp's exit status. */
int build_run(struct command *command, input_list inputs);
