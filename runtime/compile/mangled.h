/* The little that must be read from C++ names as the compiler mangles them. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* A name with C linkage is its identifier. */
bool mangled_has_identifier(const char *name, const char *identifier);
/* In how many integer template arguments two functions differ, their identifiers aside. Another namespace counts as
 * more than any number of those, and another type as SIZE_MAX. */
size_t mangled_differences(const char *first, const char *first_identifier, const char *second,
                           const char *second_identifier);
