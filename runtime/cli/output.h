/* Where a command's product goes. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

/* Has `write` print to the file, or to stdout if `path` is null or "-". The file is not touched before all is ready.
 * `write` returns false once it has printed an error. Returns an exit status. */
int output_write(const char *path, bool (*write)(FILE *out, const void *context), const void *context);
