/* Memory that lives until one call frees all of it, and growable arrays kept there.
 * The translator is a short-lived tool, so running out of memory ends it with a message. */
#pragma once
#include <stddef.h>

struct arena;

struct arena *arena_create(void);
void arena_destroy(struct arena *arena);

/* The memory is zeroed. */
void *arena_allocate(struct arena *arena, size_t bytes);
char *arena_copy_text(struct arena *arena, const char *text, size_t length);
char *arena_format(struct arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Returns `items`, or a larger copy of its first `count` elements, with room for `wanted` elements. */
void *arena_reserve(struct arena *arena, void *items, size_t count, size_t wanted, size_t *capacity, size_t size);

#define ARENA_NEW(arena, type) ((type *)arena_allocate(arena, sizeof(type)))

#define VECTOR(type)                                                                                                   \
    struct {                                                                                                           \
        __typeof__(type) *items;                                                                                       \
        size_t count, capacity;                                                                                        \
    }

/* Pushing may move the elements, so keep no pointer to one across it. */
#define VECTOR_PUSH(arena, vector, ...)                                                                                \
    do {                                                                                                               \
        __typeof__(*(vector).items) pushed = __VA_ARGS__;                                                              \
        (vector).items = arena_reserve(arena, (vector).items, (vector).count, (vector).count + 1, &(vector).capacity,  \
                                       sizeof(__typeof__(pushed)));                                                    \
        (vector).items[(vector).count++] = pushed;                                                                     \
    } while (0)

/* `element` points at each element in turn. */
#define VECTOR_EACH(element, vector)                                                                                   \
    for (__typeof__(*(vector).items) *(element) = (vector).items;                                                      \
         (element) && (element) < (vector).items + (vector).count; (element)++)

typedef VECTOR(const char *) string_list;
