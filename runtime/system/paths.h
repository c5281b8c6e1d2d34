/* Paths, held by value. Functions that fail leave errno set. */
#pragma once
#include <limits.h>
#include <stdbool.h>

struct path {
    char text[PATH_MAX];
};

/* Empty if it is too long, so that it names no file. */
struct path path_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* So that it holds when the working folder changes. */
struct path path_absolute(const char *path);
/* As a shell would find it; empty if there is none. */
struct path path_of_program(const char *name);
/* Of a part of the tree that this library or command is installed in. */
struct path path_installed(const char *part);
/* Whether `tail` is all that follows one of the path's slashes. */
bool path_ends_with(const char *path, const char *tail);
/* Makes the folder and its parents, private to their owner. */
bool folder_make(const char *folder);
