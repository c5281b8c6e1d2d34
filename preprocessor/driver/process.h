/* Finding and running nvcc. No shell is involved. */
#pragma once
#include "base/text.h"

struct outcome {
    int status;           /* as a shell would give it */
    bool was_interrupted; /* a signal ended it, or reached gtpp meanwhile */
    const char *messages; /* its standard error */
    struct text output;   /* its standard output, if that was kept */
};

/* `wanted` is a path, a name to look for on PATH, or null for the default. Null if there is none but gtpp itself. */
const char *process_find_nvcc(struct arena *arena, const char *wanted);
/* The folder above the one that holds this program. */
const char *process_prefix(struct arena *arena);

/* Returns only if the program cannot be started. */
void process_replace(struct arena *arena, string_list words);
struct outcome process_run(struct arena *arena, string_list words, bool keeps_output);

/* Reads all of standard input, and leaves it to be read again. Null on failure. */
const char *process_peek_input(struct arena *arena, size_t *length);
