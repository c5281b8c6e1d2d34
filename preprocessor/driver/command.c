#include "driver/command.h"

#include "base/files.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

/* nvcc takes a list wherever it takes a folder, a file or a macro. Quotes protect a comma. They are part of a macro,
 * where a backslash protects any character, but not of a path. */
static string_list split_commas(struct arena *arena, const char *text, bool is_path) {
    string_list parts = {0};
    struct text part = {.arena = arena};
    for (bool is_quoted = false;; text++) {
        is_quoted ^= *text == '"';
        if (is_path && *text == '"')
            continue;
        if (*text && (*text != ',' || is_quoted)) {
            text += !is_path && text[0] == '\\' && text[1];
            text_append(&part, text, 1);
            continue;
        }
        VECTOR_PUSH(arena, parts, text_string(&part));
        part = (struct text){.arena = arena};
        if (!*text)
            return parts;
    }
}

static const char *without_bare_quotes(struct arena *arena, const char *word) {
    struct text text = {.arena = arena};
    for (size_t length; *word; word += length) {
        length = word[0] == '\\' && word[1] ? 2 : 1;
        if (*word != '"')
            text_append(&text, word, length);
    }
    return text_string(&text);
}

/* nvcc takes a second layer of quotes off a macro that comes from a file. */
static void spell_as_on_command_line(struct arena *arena, struct command_argument *definition) {
    definition->value = without_bare_quotes(arena, definition->value);
    definition->words[0] = "-D";
    definition->words[1] = definition->value;
}

static bool says_what_to_produce(const struct command_argument *argument) {
    return argument->role == ROLE_INPUT || (argument->role >= ROLE_PRODUCT && argument->role <= ROLE_COMPILES_NOTHING);
}

/* An options file stays as it is, unless it holds something that gtpp may have to replace or leave out. */
static void add_options_file(struct command *command, struct command_argument argument, int depth) {
    size_t first = command->arguments.count;
    string_list paths = split_commas(command->arena, argument.value, true);
    bool is_readable = true, may_change = false;
    VECTOR_EACH (path, paths) {
        const char *text = file_read(command->arena, *path, NULL);
        is_readable &= text != NULL;
        add_words(command, split_words(command->arena, text), true, depth + 1);
    }
    for (size_t index = first; index < command->arguments.count; index++) {
        struct command_argument *inner = &command->arguments.items[index];
        may_change |= says_what_to_produce(inner) || inner->role == ROLE_FORCED_INCLUDE;
        if (inner->role == ROLE_DEFINE)
            spell_as_on_command_line(command->arena, inner);
    }
    if (!is_readable || !may_change) {
        VECTOR_PUSH(command->arena, command->arguments, argument);
        return;
    }
    for (size_t index = first; index < command->arguments.count; index++)
        command->arguments.items[index].is_implicit =
            argument.is_implicit || command->arguments.items[index].role == ROLE_OPTIONS_FILE;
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

bool command_is_source(const struct command *command, const struct command_argument *argument) {
    const char *suffix = strrchr(argument->value, '.');
    return argument->role == ROLE_INPUT &&
           (command_find(command, ROLE_LANGUAGE) || (suffix && string_among(suffix, ".c .cc .cpp .cu .cxx")));
}

static void add_definition(struct text *lines, const char *definition) {
    int length = (int)strcspn(definition, "=");
    const char *body = definition[length] ? definition + length + 1 : "1";
    text_format(lines, "#define %.*s %.*s\n", length, definition, (int)strcspn(body, "\n"), body);
}

struct settings {
    struct arena *arena;
    struct unit_options options;
    struct text definitions;
};

/* The compiler searches these without being told, yet many builds name them with -I. They hold none of the user's code.
 */
static bool is_standard_folder(struct arena *arena, const char *folder) {
    const char *real = path_real(arena, folder);
    if (!real)
        return false;
    const char *toolkit = string_ends_with(real, "/include/cccl") ? path_folder(arena, real) : real;
    return string_equal(real, "/usr/include") ||
           (string_starts_with(real, "/usr/include/") && string_ends_with(real, "-linux-gnu")) ||
           access(arena_format(arena, "%s/cuda_runtime.h", toolkit), F_OK) == 0;
}

static void add_setting(struct settings *settings, enum option_role role, const char *value) {
    if (role == ROLE_INCLUDE_FOLDER && !is_standard_folder(settings->arena, value))
        VECTOR_PUSH(settings->arena, settings->options.include_folders, value);
    else if (role == ROLE_SYSTEM_FOLDER)
        VECTOR_PUSH(settings->arena, settings->options.system_folders, value);
    else if (role == ROLE_FORCED_INCLUDE)
        VECTOR_PUSH(settings->arena, settings->options.forced_includes, value);
    else if (role == ROLE_DEFINE)
        add_definition(&settings->definitions, value);
    else if (role == ROLE_UNDEFINE)
        text_format(&settings->definitions, "#undef %s\n", value);
}

/* What nvcc hands to the host compiler as it is: the lists of -Xcompiler, and options that it does not know. */
static string_list host_words(const struct command *command) {
    struct text line = {.arena = command->arena};
    string_list words = {0};
    VECTOR_EACH (argument, command->arguments) {
        if (argument->role == ROLE_CODE && string_starts_with(argument->words[0], "-i"))
            VECTOR_PUSH(command->arena, words, argument->words[0]);
        if (argument->role != ROLE_HOST_OPTIONS)
            continue;
        string_list parts = split_commas(command->arena, argument->value, false);
        VECTOR_EACH (part, parts)
            text_format(&line, "%s ", *part);
    }
    string_list listed = split_words(command->arena, text_string(&line));
    VECTOR_EACH (word, listed)
        VECTOR_PUSH(command->arena, words, *word);
    return words;
}

static void add_host_settings(struct settings *settings, string_list words, const char *name, enum option_role role) {
    for (size_t index = 0; index < words.count; index++) {
        if (!string_starts_with(words.items[index], name))
            continue;
        const char *value = words.items[index] + strlen(name);
        add_setting(settings, role, *value || index + 1 == words.count ? value : words.items[++index]);
    }
}

/* As in PATH, an empty entry is the working directory. */
static void add_search_path(struct settings *settings, const char *variable, enum option_role role) {
    const char *path = getenv(variable);
    for (char *rest = path && *path ? arena_format(settings->arena, "%s", path) : NULL; rest;) {
        const char *folder = strsep(&rest, ":");
        add_setting(settings, role, *folder ? folder : ".");
    }
}

struct unit_options command_unit_options(const struct command *command) {
    struct settings settings = {.arena = command->arena, .definitions = {.arena = command->arena}};
    string_list host = host_words(command);
    add_host_settings(&settings, host, "-iquote", ROLE_INCLUDE_FOLDER);
    add_host_settings(&settings, host, "-I", ROLE_INCLUDE_FOLDER);
    add_host_settings(&settings, host, "-isystem", ROLE_SYSTEM_FOLDER);
    add_host_settings(&settings, host, "-D", ROLE_DEFINE);
    add_host_settings(&settings, host, "-U", ROLE_UNDEFINE);
    VECTOR_EACH (argument, command->arguments) {
        string_list values = split_commas(command->arena, argument->value, argument->role != ROLE_DEFINE);
        VECTOR_EACH (value, values)
            add_setting(&settings, argument->role, *value);
    }
    add_search_path(&settings, "CPATH", ROLE_INCLUDE_FOLDER);
    add_search_path(&settings, "CPLUS_INCLUDE_PATH", ROLE_SYSTEM_FOLDER);
    settings.options.definitions = text_string(&settings.definitions);
    return settings.options;
}

static void push_words(struct arena *arena, string_list *words, const struct command_argument *argument) {
    VECTOR_PUSH(arena, *words, argument->replacement ? argument->replacement : argument->words[0]);
    if (argument->words[1])
        VECTOR_PUSH(arena, *words, argument->words[1]);
}

const char *command_code_flags(const struct command *command) {
    struct text flags = {.arena = command->arena};
    VECTOR_EACH (argument, command->arguments)
        if (argument->role == ROLE_CODE || argument->role == ROLE_HOST_OPTIONS)
            text_format(&flags, "%s%s%s\n", argument->words[0], argument->words[1] ? "=" : "",
                        argument->words[1] ? argument->words[1] : "");
    return text_string(&flags);
}

enum purpose { FOR_BUILD, FOR_TRIAL, FOR_PLAIN_TRIAL };

static bool is_left_out(const struct command *command, const struct command_argument *argument, enum purpose purpose) {
    if (argument->is_implicit)
        return true;
    if (argument->role == ROLE_FORCED_INCLUDE)
        return command->omits_forced_includes && purpose != FOR_PLAIN_TRIAL;
    return purpose != FOR_BUILD && says_what_to_produce(argument);
}

static string_list select_words(const struct command *command, enum purpose purpose) {
    string_list words = {0};
    VECTOR_EACH (launcher, command->launchers)
        VECTOR_PUSH(command->arena, words, *launcher);
    VECTOR_PUSH(command->arena, words, command->nvcc);
    VECTOR_EACH (argument, command->arguments)
        if (!is_left_out(command, argument, purpose))
            push_words(command->arena, &words, argument);
    VECTOR_EACH (word, command->added_words)
        VECTOR_PUSH(command->arena, words, *word);
    return words;
}

string_list command_words(const struct command *command) {
    return select_words(command, FOR_BUILD);
}

static string_list trial_words(const struct command *command, enum purpose purpose, const char *source,
                               const char *object) {
    string_list words = select_words(command, purpose);
    if (purpose == FOR_PLAIN_TRIAL)
        VECTOR_PUSH(command->arena, words, "-w");
    VECTOR_PUSH(command->arena, words, "-c");
    VECTOR_PUSH(command->arena, words, "-o");
    VECTOR_PUSH(command->arena, words, object);
    VECTOR_PUSH(command->arena, words, source);
    return words;
}

string_list command_trial_words(const struct command *command, const char *source, const char *object) {
    return trial_words(command, FOR_TRIAL, source, object);
}

string_list command_plain_trial_words(const struct command *command, const char *source, const char *object) {
    return trial_words(command, FOR_PLAIN_TRIAL, source, object);
}
