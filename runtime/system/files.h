/* Whole files. Functions that fail leave errno set. */
#pragma once
#include "core/digest.h"
#include "system/paths.h"

struct contents {
    char *bytes; /* followed by a zero; null on failure; for free() */
    size_t size;
};

struct contents contents_read(const char *path);
/* Readers see the old file or the whole new one. */
bool file_publish(const char *path, const void *bytes, size_t size);

/* The same with a checksum, for code that will be loaded. A damaged file reads as none. */
bool file_publish_sealed(const char *path, const void *bytes, size_t size);
struct contents contents_read_sealed(const char *path, struct digest *seal);
