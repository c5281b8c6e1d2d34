#include "base/diagnostics.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_ERRORS_SHOWN = 20, CONTEXT_BYTES = 160 };

/* A byte that begins no valid UTF-8 sequence is a character by itself, as in Latin-1. */
static const char *next_character(const char *at) {
    unsigned char lead = (unsigned char)*at;
    size_t length = lead < 0xc2 || lead > 0xf4 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (size_t index = 1; index < length; index++)
        if ((at[index] & 0xc0) != 0x80)
            return at + 1;
    return at + length;
}

static size_t count_characters(const char *begin, const char *end) {
    size_t count = 0;
    for (; begin < end; begin = next_character(begin))
        count++;
    return count;
}

size_t source_column(const struct source *source, size_t offset) {
    return count_characters(source->text + source_line_start(source, offset), source->text + offset) + 1;
}

static void add_excerpt(struct text *out, const char *line, const char *begin, const char *end) {
    while (begin - line > CONTEXT_BYTES)
        line = next_character(line);
    const char *line_end = begin;
    while (*line_end && *line_end != '\n' && line_end - begin < CONTEXT_BYTES)
        line_end = next_character(line_end);
    /* A zero would end the messages, and other control characters would reach the terminal. */
    for (const char *at = line; at < line_end; at++)
        text_append(out, (unsigned char)*at < ' ' && *at != '\t' ? " " : at, 1);
    text_add(out, "\n");
    /* Repeating the line's tabs keeps the caret in place at any tab width. */
    for (const char *at = line; at < begin; at = next_character(at))
        text_add(out, *at == '\t' ? "\t" : " ");
    text_add(out, "^");
    for (size_t width = count_characters(begin, end < line_end ? end : line_end); width > 1; width--)
        text_add(out, "~");
    text_add(out, "\n");
}

static void add_message(struct diagnostics *diagnostics, struct location where, bool is_note, const char *message) {
    if (diagnostics->error_count > MOST_ERRORS_SHOWN)
        return;
    const struct source *source = where.source;
    const char *line = source->text + source_line_start(source, where.begin), *begin = source->text + where.begin;
    text_format(&diagnostics->messages, "%s:%zu:%zu: %s: %s\n", source->path, source_line(source, where.begin),
                source_column(source, where.begin), is_note ? "note" : "error", message);
    add_excerpt(&diagnostics->messages, line, begin, source->text + where.end);
    struct arena *arena = diagnostics->messages.arena;
    VECTOR_PUSH(arena, diagnostics->entries, {where, arena_copy_text(arena, message, strlen(message)), is_note});
}

void report_error(struct diagnostics *diagnostics, struct location where, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (diagnostics->error_count++ == MOST_ERRORS_SHOWN)
        text_add(&diagnostics->messages, "gtpp: further errors are not shown\n");
    add_message(diagnostics, where, false, message);
}

void report_note(struct diagnostics *diagnostics, struct location where, const char *message) {
    add_message(diagnostics, where, true, message);
}
