#include "driver/depfile.h"

#include "base/files.h"
#include <string.h>

static const char *depfile_path(const struct command *command, const char *source) {
    const struct command_argument *named = command_find(command, ROLE_DEPFILE),
                                  *output = command_find(command, ROLE_OUTPUT);
    const struct command_argument *folder = command_find(command, ROLE_OUTPUT_FOLDER);
    if (named)
        return named->value;
    const char *path =
        output ? output->value : arena_format(command->arena, "%s/%s", folder ? folder->value : ".", path_name(source));
    const char *dot = strrchr(path_name(path), '.');
    return arena_format(command->arena, "%.*s.d", (int)(dot ? (size_t)(dot - path) : strlen(path)), path);
}

/* As nvcc writes a path for Make. */
static const char *escaped(struct arena *arena, const char *path) {
    struct text text = {.arena = arena};
    for (; *path; path++)
        text_format(&text, *path == ' ' ? "\\%c" : "%c", *path);
    return text_string(&text);
}

static const char *replaced(struct arena *arena, const char *text, const char *old, const char *new) {
    struct text result = {.arena = arena};
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        text_format(&result, "%.*s%s", (int)(at - text), text, new);
    text_add(&result, text);
    return text_string(&result);
}

bool depfile_repair(const struct command *command, translation files) {
    struct arena *arena = command->arena;
    if (!command_find(command, ROLE_WRITES_DEPFILE))
        return true;
    const char *path = depfile_path(command, files.items[0].path), *text = file_read(arena, path, NULL);
    if (!text)
        return true;
    VECTOR_EACH (file, files)
        text = replaced(arena, text, escaped(arena, file->path), escaped(arena, file->source->path));
    return file_write(arena, path, text, strlen(text));
}
