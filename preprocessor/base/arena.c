#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The sanitizer sees an overrun only if what lies between allocations is poisoned. */
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 64 };
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)0)
enum { GAP_BYTES = 0 };
#endif

enum { ALIGNMENT = _Alignof(max_align_t) };
enum { SMALLEST_CHUNK_BYTES = 64 << 10, LARGEST_CHUNK_BYTES = 16 << 20, HUGE_PAGE_BYTES = 2 << 20 };

struct chunk {
    struct chunk *previous;
    _Alignas(max_align_t) char bytes[];
};

struct arena {
    struct chunk *newest;
    char *unused;
    size_t unused_bytes, chunk_bytes;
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
    struct arena *arena = allocate_or_exit(sizeof *arena);
    arena->chunk_bytes = SMALLEST_CHUNK_BYTES;
    return arena;
}

void arena_destroy(struct arena *arena) {
    while (arena->newest) {
        struct chunk *chunk = arena->newest;
        arena->newest = chunk->previous;
        free(chunk);
    }
    free(arena);
}

static char *add_chunk(struct arena *arena, size_t bytes) {
    struct chunk *chunk = allocate_or_exit(sizeof *chunk + bytes);
    /* A large source's tokens are walked many times, and with small pages faults and TLB misses take much of that. */
    size_t skipped = -(uintptr_t)chunk % HUGE_PAGE_BYTES;
    if (bytes >= skipped + HUGE_PAGE_BYTES)
        madvise((char *)chunk + skipped, bytes - skipped, MADV_HUGEPAGE);
    chunk->previous = arena->newest;
    arena->newest = chunk;
    return chunk->bytes;
}

void *arena_allocate(struct arena *arena, size_t bytes) {
    size_t taken = (bytes + GAP_BYTES + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->unused || taken > arena->unused_bytes) {
        if (taken > arena->chunk_bytes / 4)
            return add_chunk(arena, bytes);
        arena->unused = add_chunk(arena, arena->chunk_bytes);
        arena->unused_bytes = arena->chunk_bytes;
        ASAN_POISON_MEMORY_REGION(arena->unused, arena->unused_bytes);
        if (arena->chunk_bytes < LARGEST_CHUNK_BYTES)
            arena->chunk_bytes *= 2;
    }
    char *memory = arena->unused;
    arena->unused += taken;
    arena->unused_bytes -= taken;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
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
