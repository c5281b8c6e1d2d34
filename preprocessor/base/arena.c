#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 20 };

struct chunk {
    struct chunk *previous;
    size_t used, capacity;
    _Alignas(max_align_t) char bytes[];
};

struct arena {
    struct chunk *newest;
};

static void *allocate_or_exit(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory) {
        fputs("gtpp: error: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

struct arena *arena_create(void) {
    return allocate_or_exit(sizeof(struct arena));
}

void arena_destroy(struct arena *arena) {
    while (arena->newest) {
        struct chunk *chunk = arena->newest;
        arena->newest = chunk->previous;
        free(chunk);
    }
    free(arena);
}

void *arena_allocate(struct arena *arena, size_t bytes) {
    bytes = (bytes + sizeof(max_align_t) - 1) / sizeof(max_align_t) * sizeof(max_align_t);
    struct chunk *chunk = arena->newest;
    if (!chunk || chunk->capacity - chunk->used < bytes) {
        size_t capacity = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        chunk = allocate_or_exit(sizeof *chunk + capacity);
        chunk->previous = arena->newest;
        chunk->capacity = capacity;
        arena->newest = chunk;
    }
    chunk->used += bytes;
    return chunk->bytes + chunk->used - bytes;
}

char *arena_copy_text(struct arena *arena, const char *text, size_t length) {
    return memcpy(arena_allocate(arena, length + 1), text, length);
}

char *arena_format(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(arena, bytes);
    va_start(arguments, format);
    vsnprintf(text, bytes, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_reserve(struct arena *arena, void *items, size_t count, size_t wanted, size_t *capacity, size_t size) {
    if (wanted <= *capacity)
        return items;
    *capacity = wanted > 2 * *capacity ? wanted : 2 * *capacity;
    void *larger = arena_allocate(arena, *capacity * size);
    return count ? memcpy(larger, items, count * size) : larger;
}
