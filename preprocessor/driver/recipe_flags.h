/* What of an nvcc command matters to variants that are compiled on demand. */
#pragma once
#include "driver/command.h"

/* The most combinations of a site that are compiled in, unless the user says otherwise. */
size_t command_most_compiled_in(const struct command *command, const struct unit *unit);
/* The values of -arch, -code and -gencode; and the other options that a variant compiled on demand needs. */
const char *command_architectures(const struct command *command);
string_list command_variant_flags(const struct command *command);
