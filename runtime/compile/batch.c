#include "compile/batch.h"

#include "core/list.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Returns what follows the hole. */
static const char *fill_hole(FILE *out, const char *hole, const struct workshop *workshop, size_t point) {
    if (starts_with(hole, GPUTUNE_HOLE_SUFFIX)) {
        fputs(workshop_suffix(workshop, point).text, out);
        return hole + strlen(GPUTUNE_HOLE_SUFFIX);
    }
    char *end = NULL;
    size_t param = starts_with(hole, GPUTUNE_HOLE_VALUE) ? strtoul(hole + strlen(GPUTUNE_HOLE_VALUE), &end, 10) : 0;
    if (!end || *end != '@' || param >= workshop->space.param_count) { /* the user's own text */
        fputc(*hole, out);
        return hole + 1;
    }
    fputs(value_spelling(space_value(&workshop->space, point, param)).text, out);
    return end + 1;
}

static void write_variant(FILE *out, const char *text, const char *end, const struct workshop *workshop, size_t point) {
    for (const char *hole; (hole = strstr(text, GPUTUNE_HOLE)) && hole < end;
         text = fill_hole(out, hole, workshop, point))
        fwrite(text, 1, hole - text, out);
    fwrite(text, 1, end - text, out);
    fputc('\n', out);
}

static void write_text(FILE *out, const char *text, const struct batch *batch, const struct workshop *workshop) {
    for (const char *begin, *end; (begin = strstr(text, GPUTUNE_HOLE_BEGIN)) && (end = strstr(begin, GPUTUNE_HOLE_END));
         text = end + strlen(GPUTUNE_HOLE_END)) {
        fwrite(text, 1, begin - text, out);
        for (size_t index = 0; index < batch->count; index++)
            write_variant(out, begin + strlen(GPUTUNE_HOLE_BEGIN), end, workshop, batch->points[index]);
    }
    fputs(text, out);
}

bool batch_write(const struct batch *batch, const struct workshop *workshop, const char *folder) {
    bool is_whole = folder_make(folder);
    for (const struct gputune_file *file = batch->is_lean ? workshop->recipe->lean : workshop->recipe->whole;
         is_whole && file->name; file++) {
        FILE *out = fopen(path_format("%s/%s", folder, file->name).text, "we");
        if (!out)
            return false;
        write_text(out, file->text, batch, workshop);
        is_whole = !ferror(out);
        is_whole &= fclose(out) == 0;
    }
    return is_whole;
}

static const char *after_line(const char *text) {
    text += strcspn(text, "\n");
    return text + (*text == '\n');
}

/* As in `a.cu(3): error: text`, `a.cu:3:1: fatal error: text`, `ptxas error   : text` and `nvcc fatal   : text`. */
static const char *summary_of(const char *line) {
    static const char *const words[] = {": error", "fatal error", " error ", " fatal "};
    size_t length = strcspn(line, "\n");
    for (size_t index = 0; *line != ' ' && index < COUNT_OF(words); index++) {
        const char *word = memmem(line, length, words[index], strlen(words[index]));
        const char *colon = word ? memchr(word + 1, ':', line + length - word - 1) : NULL;
        if (colon)
            return colon + 1 + strspn(colon + 1, " ");
    }
    return NULL;
}

/* A kernel's mangled name says nothing that the log does not. */
static struct phrase tidy(const char *summary, const char *suffix) {
    struct phrase line = phrase_format("%.*s", (int)strcspn(summary, "\n"), summary);
    const char *rest = memmem(summary, strcspn(summary, "\n"), "' uses ", strlen("' uses "));
    if (rest)
        return phrase_format("the kernel%.*s", (int)strcspn(rest + 1, "\n"), rest + 1);
    for (char *at; *suffix && (at = strstr(line.text, suffix));)
        memmove(at, at + strlen(suffix), strlen(at + strlen(suffix)) + 1);
    return line;
}

bool messages_find_error(const char *messages, const char *suffix, struct phrase *error) {
    for (const char *line = messages, *end; *line; line = end) {
        const char *summary = summary_of(line);
        /* The indented lines after an error say what was being instantiated. */
        for (end = after_line(line); summary && *end == ' ';)
            end = after_line(end);
        if (summary && memmem(line, end - line, suffix, strlen(suffix))) {
            *error = tidy(summary, suffix);
            return true;
        }
    }
    return false;
}

bool error_is_of_variant(const char *error) {
    return starts_with(error, "the kernel uses ") || starts_with(error, "static assertion failed");
}

bool messages_tell_of_full_disk(const char *messages) {
    return strstr(messages, "No space left") || strstr(messages, "quota exceeded");
}

bool messages_tell_of_killing(const char *messages) {
    static const char *const signs[] = {"Killed",       "Terminated",      "due to signal",
                                        "ut of memory", "Cannot allocate", "Cannot fork"};
    for (size_t index = 0; index < COUNT_OF(signs); index++)
        if (strstr(messages, signs[index]))
            return true;
    return !*messages;
}
