/* Makes what nvcc wrote name the user's files in place of their translations, which are gone when gtpp ends. */
#pragma once
#include "driver/command.h"
#include "emit/emit.h"

/* Mends dependency lists and preprocessed text, in their files and in `printed`, which is nvcc's standard output.
 * False if a file could not be written back. */
bool names_restore_in_outputs(const struct command *command, translation files, struct text *printed);
const char *names_restore_in_messages(struct arena *arena, translation files, const char *messages);
