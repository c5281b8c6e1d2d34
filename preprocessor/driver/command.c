#include "driver/command.h"

#include "base/files.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_OPTIONS_FILE = 15 };

static void add_words(struct command *command, string_list words, bool is_implicit, int depth);

/* Splits at white space, as nvcc does an options file: quotes and backslashes protect it. */
static string_list split_words(struct arena *arena, const char *text) {
    string_list words = {0};
    while (text && *(text += strspn(text, " \t\r\n"))) {
        struct text word = {.arena = arena};
        for (bool is_quoted = false; *text && (is_quoted || !isspace((unsigned char)*text)); text++) {
            if (*text == '"') {
                is_quoted = !is_quoted;
                continue;
            }
            text += *text == '\\' && text[1];
            text_append(&word, text, 1);
        }
        VECTOR_PUSH(arena, words, text_string(&word));
    }
    return words;
}

/* nvcc takes a list wherever it takes a folder, a file or a macro. */
static string_list split_commas(struct arena *arena, const char *text) {
    string_list parts = {0};
    struct text part = {.arena = arena};
    for (bool is_quoted = false;; text++) {
        is_quoted ^= *text == '"';
        if (*text && (*text != ',' || is_quoted)) {
            text += text[0] == '\\' && text[1] == ',';
            text_append(&part, text, 1);
            continue;
        }
        VECTOR_PUSH(arena, parts, text_string(&part));
        part = (struct text){.arena = arena};
        if (!*text)
            return parts;
    }
}

/* An options file stays as it is, unless it names an input, which may have to be replaced. */
static void add_options_file(struct command *command, struct command_argument argument, int depth) {
    size_t first = command->arguments.count;
    string_list paths = split_commas(command->arena, argument.value);
    VECTOR_EACH (path, paths)
        add_words(command, split_words(command->arena, file_read(command->arena, *path, NULL)), true, depth + 1);
    bool names_source = false;
    for (size_t index = first; index < command->arguments.count; index++)
        names_source |= command_is_cuda_source(command, &command->arguments.items[index]);
    for (size_t index = first; names_source && index < command->arguments.count; index++)
        command->arguments.items[index].is_implicit =
            argument.is_implicit || command->arguments.items[index].role == ROLE_OPTIONS_FILE;
    if (!names_source)
        VECTOR_PUSH(command->arena, command->arguments, argument);
}

static void add_words(struct command *command, string_list words, bool is_implicit, int depth) {
    for (size_t index = 0; index < words.count; index++) {
        const char *word = words.items[index];
        struct command_argument argument = {
            .role = ROLE_INPUT, .words = {word}, .value = word, .is_implicit = is_implicit};
        if (word[0] == '-' && word[1]) {
            const struct option *option = option_find(word, &argument.value);
            argument.role = option ? option->role : ROLE_CODE;
            if (option && option->form != FORM_SWITCH && !argument.value && index + 1 < words.count)
                argument.value = argument.words[1] = words.items[++index];
        }
        argument.value = argument.value ? argument.value : "";
        if (argument.role == ROLE_OPTIONS_FILE && depth < DEEPEST_OPTIONS_FILE)
            add_options_file(command, argument, depth);
        else
            VECTOR_PUSH(command->arena, command->arguments, argument);
    }
}

struct command command_parse(struct arena *arena, const char *nvcc, string_list words) {
    struct command command = {.arena = arena, .nvcc = nvcc};
    add_words(&command, split_words(arena, getenv("NVCC_PREPEND_FLAGS")), true, 0);
    add_words(&command, words, false, 0);
    add_words(&command, split_words(arena, getenv("NVCC_APPEND_FLAGS")), true, 0);
    return command;
}

const struct command_argument *command_find(const struct command *command, enum option_role role) {
    const struct command_argument *found = NULL;
    VECTOR_EACH (argument, command->arguments)
        found = argument->role == role ? argument : found;
    return found;
}

bool command_is_cuda_source(const struct command *command, const struct command_argument *argument) {
    if (argument->role != ROLE_INPUT)
        return false;
    const struct command_argument *language = command_find(command, ROLE_LANGUAGE);
    return language ? string_equal(language->value, "cu") : string_ends_with(argument->value, ".cu");
}

static void add_definition(struct text *lines, const char *definition) {
    int length = (int)strcspn(definition, "=");
    const char *body = definition[length] ? definition + length + 1 : "1";
    text_format(lines, "#define %.*s %.*s\n", length, definition, (int)strcspn(body, "\n"), body);
}

struct unit_options command_unit_options(const struct command *command) {
    struct unit_options options = {0};
    struct text definitions = {.arena = command->arena};
    VECTOR_EACH (argument, command->arguments) {
        string_list values = split_commas(command->arena, argument->value);
        VECTOR_EACH (value, values) {
            if (argument->role == ROLE_INCLUDE_FOLDER)
                VECTOR_PUSH(command->arena, options.include_folders, *value);
            else if (argument->role == ROLE_SYSTEM_FOLDER)
                VECTOR_PUSH(command->arena, options.system_folders, *value);
            else if (argument->role == ROLE_FORCED_INCLUDE)
                VECTOR_PUSH(command->arena, options.forced_includes, *value);
            else if (argument->role == ROLE_DEFINE)
                add_definition(&definitions, *value);
            else if (argument->role == ROLE_UNDEFINE)
                text_format(&definitions, "#undef %s\n", *value);
        }
    }
    options.definitions = text_string(&definitions);
    return options;
}

static void push_words(struct arena *arena, string_list *words, const struct command_argument *argument) {
    VECTOR_PUSH(arena, *words, argument->replacement ? argument->replacement : argument->words[0]);
    if (argument->words[1])
        VECTOR_PUSH(arena, *words, argument->words[1]);
}

const char *command_code_flags(const struct command *command) {
    struct text flags = {.arena = command->arena};
    VECTOR_EACH (argument, command->arguments)
        if (argument->role == ROLE_CODE)
            text_format(&flags, "%s%s%s\n", argument->words[0], argument->words[1] ? "=" : "",
                        argument->words[1] ? argument->words[1] : "");
    return text_string(&flags);
}

static string_list select_words(const struct command *command, bool is_trial) {
    string_list words = {0};
    VECTOR_PUSH(command->arena, words, command->nvcc);
    VECTOR_EACH (argument, command->arguments) {
        bool names_product =
            argument->role == ROLE_INPUT || (argument->role >= ROLE_PRODUCT && argument->role <= ROLE_COMPILES_NOTHING);
        if (!argument->is_implicit && !(is_trial && names_product))
            push_words(command->arena, &words, argument);
    }
    VECTOR_EACH (word, command->added_words)
        VECTOR_PUSH(command->arena, words, *word);
    return words;
}

string_list command_words(const struct command *command) {
    return select_words(command, false);
}

string_list command_trial_words(const struct command *command, const char *source, const char *object) {
    string_list words = select_words(command, true);
    bool has_phase = false;
    VECTOR_EACH (word, words)
        has_phase |= string_among(*word, "-dc --device-c -dw --device-w");
    if (!has_phase)
        VECTOR_PUSH(command->arena, words, "-c");
    VECTOR_PUSH(command->arena, words, "-o");
    VECTOR_PUSH(command->arena, words, object);
    VECTOR_PUSH(command->arena, words, source);
    return words;
}
