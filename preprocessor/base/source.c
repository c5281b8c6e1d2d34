#include "base/source.h"

#include <string.h>

struct source *source_create(struct arena *arena, const char *path, const char *text, size_t length) {
    size_t mark = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    struct source *source = ARENA_NEW(arena, struct source);
    *source = (struct source){.path = path, .text = text + mark, .length = length - mark};
    VECTOR_PUSH(arena, source->line_starts, 0);
    for (size_t offset = 0; offset < source->length; offset++)
        if (source->text[offset] == '\n')
            VECTOR_PUSH(arena, source->line_starts, offset + 1);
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
