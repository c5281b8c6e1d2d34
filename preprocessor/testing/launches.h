/* The parts of a host program that start a test's kernel. */
#pragma once
#include "testing/writer.h"

/* The values, the block, the grid and the shared memory, as locals. */
void write_locals(struct writer *writer);
/* Qualified, if a local of the test has the same name. */
void write_global_name(struct writer *writer, const struct declaration *global);
/* With its template arguments. */
void write_kernel_name(struct writer *writer);
/* `kernel<<<...>>>(...);` with this after each array's name. */
void write_launch(struct writer *writer, const char *array_suffix);
/* `int n, long long m`, each after `lead` or a comma. Returns the lead for what follows. */
const char *write_size_parameters(struct writer *writer, const char *lead);
/* The function that holds the tuned launch. It takes the sizes and then the arrays. */
void write_tuned_function(struct writer *writer);

/* `prefix` and the kernel's name. */
const char *function_name(const struct writer *writer, const char *prefix);
void write_namespaces_begin(struct writer *writer);
void write_namespaces_end(struct writer *writer);
