#include "driver/names.h"

#include "base/files.h"
#include <string.h>

enum spelling {
    FOR_MAKE,   /* a word, with a backslash before each space */
    AS_LITERAL, /* in quotes, as in a line marker */
};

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

static const char *spelled(struct arena *arena, const char *path, enum spelling spelling) {
    struct text text = {.arena = arena};
    for (; *path; path++)
        text_format(&text, strchr(spelling == FOR_MAKE ? " " : "\"\\", *path) ? "\\%c" : "%c", *path);
    return text_string(&text);
}

/* A copy's path from gtpp's temporary folder on. What comes before may have been changed: ccache makes it relative. */
static const char *own_part(const struct translated_file *file) {
    const char *part = file->path;
    for (const char *at = part; (at = strstr(at, "/gtpp-")) && at + 1 < path_name(file->path); at++)
        part = at + 1;
    return part;
}

static const char *path_start(const char *text, const char *inside, enum spelling spelling) {
    const char *delimiters = spelling == FOR_MAKE ? " \n" : "\"\n";
    while (inside > text &&
           (!strchr(delimiters, inside[-1]) || (inside - 1 > text && inside[-2] == '\\' && inside[-1] != '\n')))
        inside--;
    return inside;
}

/* Whether there was anything to restore. `tail` follows the name. */
static bool restore(struct text *text, const struct translated_file *file, enum spelling spelling, const char *tail) {
    struct text result = {.arena = text->arena};
    const char *rest = text_string(text), *end = rest + text->length;
    const char *part = text->length ? spelled(text->arena, own_part(file), spelling) : NULL;
    for (const char *at; part && (at = strstr(rest, part)); rest = at + strlen(part)) {
        text_append(&result, rest, (size_t)(path_start(rest, at, spelling) - rest));
        text_format(&result, "%s%s", spelled(text->arena, file->source->path, spelling), tail);
    }
    if (!result.length)
        return false;
    text_append(&result, rest, (size_t)(end - rest));
    *text = result;
    return true;
}

static bool wants_phony_targets(const struct command *command) {
    VECTOR_EACH (argument, command->arguments)
        if (string_among(argument->words[0], "-MP --generate-dependency-targets"))
            return true;
    return false;
}

/* In a list of dependencies, the files of decisions follow the main file. */
static bool restore_all(const struct command *command, struct text *text, translation files, enum spelling spelling) {
    struct text decisions = {.arena = text->arena};
    bool has_changed = false;
    if (spelling == FOR_MAKE)
        VECTOR_EACH (path, command->decision_files)
            text_format(&decisions, " %s", spelled(text->arena, *path, spelling));
    VECTOR_EACH (file, files)
        has_changed |= restore(text, file, spelling, file == files.items ? text_string(&decisions) : "");
    if (has_changed && decisions.length && wants_phony_targets(command))
        text_format(text, "\n%s:\n", text_string(&decisions) + 1);
    return has_changed;
}

static bool restore_in_file(const struct command *command, const char *path, translation files,
                            enum spelling spelling) {
    struct arena *arena = command->arena;
    struct text text = {.arena = arena};
    const char *real = path_real(arena, path);
    text.bytes = real ? file_read(arena, real, &text.length) : NULL;
    return !text.bytes || !restore_all(command, &text, files, spelling) ||
           file_write(arena, real, text.bytes, text.length);
}

bool names_restore_in_outputs(const struct command *command, translation files, struct text *printed) {
    bool is_preprocessed = command_find(command, ROLE_PREPROCESSES);
    bool is_list = command_find(command, ROLE_LISTS_DEPENDENCIES);
    const struct command_argument *output = command_find(command, ROLE_OUTPUT);
    enum spelling spelling = is_preprocessed && !is_list ? AS_LITERAL : FOR_MAKE;
    if (is_preprocessed || is_list)
        restore_all(command, printed, files, spelling);
    if ((is_preprocessed || is_list) && output)
        return restore_in_file(command, output->value, files, spelling);
    if (!command_find(command, ROLE_WRITES_DEPFILE) && !command_find(command, ROLE_DEPFILE))
        return true;
    return restore_in_file(command, depfile_path(command, files.items[0].path), files, FOR_MAKE);
}

/* Only the count of errors names a copy: line markers take care of the rest. The commands that -v shows stay true. */
const char *names_restore_in_messages(struct arena *arena, translation files, const char *messages) {
    const char *ending = arena_format(arena, "compilation of \"%s\"", files.items[0].path);
    const char *at = strstr(messages, ending);
    if (!at)
        return messages;
    return arena_format(arena, "%.*scompilation of \"%s\"%s", (int)(at - messages), messages,
                        files.items[0].source->path, at + strlen(ending));
}
