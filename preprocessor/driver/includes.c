#include "driver/includes.h"

#include "base/files.h"
#include "emit/render.h"
#include <string.h>

/* With -I, a user's "time.h" would hide the system's. nvcc has no -iquote, and hands the host compiler's options to a
 * shell as they are, so a folder whose name the shell could take for more than a name gets -I after all. */
void includes_keep_folders(struct command *command, translation files) {
    struct arena *arena = command->arena;
    VECTOR_EACH (file, files) {
        const char *folder = path_folder(arena, file->source->path);
        const char *format = strpbrk(folder, "\"$`\\\n") ? "-I" : "-Xcompiler=-iquote";
        VECTOR_PUSH(arena, command->added_words, arena_format(arena, "%s\"%s.\"", format, folder));
    }
}

/* The working directory comes first. Null for a system header. */
static const char *locate_forced(struct arena *arena, const char *name, string_list folders) {
    const char *real = path_real(arena, name);
    VECTOR_EACH (folder, folders)
        real = real ? real : path_real(arena, arena_format(arena, "%s/%s", *folder, name));
    return real;
}

static const char *copy_of(struct arena *arena, const char *real, translation files) {
    VECTOR_EACH (file, files) {
        const char *original = path_real(arena, file->source->path);
        if (real && original && string_equal(original, real))
            return file->path;
    }
    return NULL;
}

const char *includes_find_forced(const struct command *command, translation files) {
    struct unit_options options = command_unit_options(command);
    VECTOR_EACH (name, options.forced_includes)
        if (copy_of(command->arena, locate_forced(command->arena, *name, options.include_folders), files))
            return *name;
    return NULL;
}

const char *includes_take_over_forced(struct command *command) {
    VECTOR_EACH (argument, command->arguments) {
        if (argument->role == ROLE_FORCED_INCLUDE && argument->is_implicit)
            return "-include must be on the command line, and not in the environment";
        if (command_is_source(command, argument) && !argument->replacement)
            return arena_format(command->arena, "%s, which has no directive, needs a call of its own", argument->value);
    }
    command->omits_forced_includes = true;
    return NULL;
}

void includes_insert_forced(const struct command *command, translation files) {
    if (!command->omits_forced_includes)
        return;
    struct arena *arena = command->arena;
    struct unit_options options = command_unit_options(command);
    struct translated_file *main_file = &files.items[0];
    struct text first_line = {.arena = arena}, text = {.arena = arena};
    render_position(&first_line, (struct location){main_file->source, 0, 0}, NULL, false);
    const char *whole = text_string(&main_file->text), *user_text = strstr(whole, text_string(&first_line));
    size_t prologue_length = user_text ? (size_t)(user_text - whole) : 0;

    /* The marker comes first as well, or the headers would pass for system headers, like the prologue. */
    text_append(&text, whole, prologue_length);
    text_add(&text, text_string(&first_line));
    VECTOR_EACH (name, options.forced_includes) {
        const char *real = locate_forced(arena, *name, options.include_folders), *copy = copy_of(arena, real, files);
        text_format(&text, "#include \"%s\"\n", copy ? copy : real ? real : *name);
    }
    text_append(&text, whole + prologue_length, main_file->text.length - prologue_length);
    main_file->text = text;
}
