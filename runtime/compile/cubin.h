/* Reads what the tuner needs from a cubin, which is an ELF file. Nothing outside its bytes is ever read. */
#pragma once
#include "core/digest.h"
#include "core/traits.h"

struct cubin {
    const unsigned char *bytes;
    size_t size;
    size_t section_count, symbol_count;
    size_t symbols, symbol_names; /* sections */
};

struct cubin_kernel {
    const char *name;
    struct resources resources;
    struct traits traits; /* but for the geometry */
    struct digest instructions;
    struct digest identity; /* of those, its attributes, and all data that they could refer to; names do not count */
};

bool cubin_open(struct cubin *cubin, const void *bytes, size_t size);
/* The clone with this suffix of the instance or overload whose mangled name is `like`; null if that is not certain. */
const char *cubin_find_kernel(const struct cubin *cubin, const char *identifier, const char *suffix, const char *like);
bool cubin_read_kernel(const struct cubin *cubin, const char *name, struct cubin_kernel *kernel);
/* The next kernel's mangled name, from the symbol `*next` on; or null. */
const char *cubin_next_kernel(const struct cubin *cubin, size_t *next);
/* The next variable with this identifier, from the symbol `*next` on; or null. */
const char *cubin_next_variable(const struct cubin *cubin, const char *identifier, size_t *next, size_t *size);
