/* What of an nvcc command matters to variants that are compiled on demand. */
#pragma once
#include "driver/command.h"

bool command_links_device_code(const struct command *command);
/* The values of -arch, -code and -gencode; and the other options that a variant compiled on demand needs. */
const char *command_architectures(const struct command *command);
string_list command_variant_flags(const struct command *command);
