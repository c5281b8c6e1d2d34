/* Whole files and paths. Functions that fail leave errno set. */
#pragma once
#include "base/arena.h"
#include <stdbool.h>

enum { LARGEST_FILE_BYTES = 64 << 20 };

/* A regular file's bytes, followed by a zero; null on failure. `length` may be null. */
char *file_read(struct arena *arena, const char *path, size_t *length);
/* Readers see the old file or the whole new one. */
bool file_write(struct arena *arena, const char *path, const char *bytes, size_t length);

/* Makes the folder and its parents, private to their owner. */
bool folder_create(struct arena *arena, const char *path);
void folder_remove(const char *path);

const char *path_name(const char *path);
/* Up to and including the last slash; empty without one. */
const char *path_folder(struct arena *arena, const char *path);
/* Absolute, with links resolved; null if there is no such file. */
const char *path_real(struct arena *arena, const char *path);
