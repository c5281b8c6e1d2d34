/* Makes the dependency file that nvcc wrote name the user's files in place of their translations. */
#pragma once
#include "driver/command.h"
#include "emit/emit.h"

/* Does nothing if the command writes no such file. False if it could not be written back. */
bool depfile_repair(const struct command *command, translation files);
