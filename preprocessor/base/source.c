#include "base/source.h"

#include <string.h>

/* nvcc ends a line at CR, LF or both, and reads each as LF, in raw strings too. */
static void unify_line_ends(struct arena *arena, struct source *source) {
    char *text = arena_allocate(arena, source->length + 1);
    size_t length = 0;
    for (size_t offset = 0; offset < source->length; offset++) {
        char byte = source->text[offset];
        if (byte != '\r' || source->text[offset + 1] != '\n')
            text[length++] = byte == '\r' ? '\n' : byte;
    }
    source->text = text;
    source->length = length;
}

struct source *source_create(struct arena *arena, const char *path, const char *text, size_t length) {
    size_t mark = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    struct source *source = ARENA_NEW(arena, struct source);
    *source = (struct source){.path = path, .text = text + mark, .length = length - mark};
    if (memchr(source->text, '\r', source->length))
        unify_line_ends(arena, source);
    VECTOR_PUSH(arena, source->line_starts, 0);
    const char *end = source->text + source->length;
    for (const char *at = source->text; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        VECTOR_PUSH(arena, source->line_starts, (size_t)(at + 1 - source->text));
    return source;
}

size_t source_line(const struct source *source, size_t offset) {
    size_t low = 0, high = source->line_starts.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (source->line_starts.items[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    return low + 1;
}

size_t source_line_start(const struct source *source, size_t offset) {
    return source->line_starts.items[source_line(source, offset) - 1];
}
