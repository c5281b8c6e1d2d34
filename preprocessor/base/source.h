/* The bytes of a user's file, and places in them. Nothing is decoded: any ASCII-compatible encoding passes through. */
#pragma once
#include "base/arena.h"

struct source {
    const char *path; /* as the compiler would print it */
    const char *text; /* without a byte-order mark, and with every line end as '\n' */
    size_t length;
    VECTOR(size_t) line_starts;
};

struct location {
    const struct source *source;
    size_t begin, end;
};

/* A zero must follow the text. */
struct source *source_create(struct arena *arena, const char *path, const char *text, size_t length);

/* Lines count from 1. */
size_t source_line(const struct source *source, size_t offset);
size_t source_line_start(const struct source *source, size_t offset);
