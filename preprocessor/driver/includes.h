/* The headers that no edited #include can lead a translation to: those that a macro names, and those of -include. */
#pragma once
#include "driver/command.h"
#include "emit/emit.h"

/* Lets the copies find the headers beside their originals. */
void includes_keep_folders(struct command *command, translation files);

/* A name that -include gives, of a header that has a copy among the files; or null. */
const char *includes_find_forced(const struct command *command, translation files);
/* Such a copy must follow the translation's prologue, so all of -include moves from the command into the translations.
 * Those must be in place. Returns null, or what the user has to change first. */
const char *includes_take_over_forced(struct command *command);
/* Does nothing unless they were taken over. */
void includes_insert_forced(const struct command *command, translation files);
