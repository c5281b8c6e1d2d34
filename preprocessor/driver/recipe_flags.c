#include "driver/recipe_flags.h"

#include "analysis/analyse.h"
#include <stdio.h>
#include <string.h>

static bool is_architecture(const struct command_argument *argument) {
    const char *value;
    const struct option *option = argument->role == ROLE_CODE ? option_find(argument->words[0], &value) : NULL;
    return option && string_among(option->short_name, "arch code gencode");
}

const char *command_architectures(const struct command *command) {
    struct text all = {.arena = command->arena};
    VECTOR_EACH (argument, command->arguments)
        if (is_architecture(argument))
            text_format(&all, "%s ", argument->value);
    return text_string(&all);
}

/* A module that is compiled on demand is linked with nothing, and its compiler has one core. */
static bool suits_lone_module(const struct command_argument *argument) {
    static const char unsuited[] =
        "rdc relocatable-device-code dc device-c dw device-w dlto dlink-time-opt lto e entries "
        "gen-opt-lto split-compile split-compile-extended Xnvlink nvlink-options";
    char name[32];
    const char *word = argument->words[0] + strspn(argument->words[0], "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    return !is_architecture(argument) && !string_among(name, unsuited);
}

static bool links_device_code(const struct command *command) {
    bool links = false;
    VECTOR_EACH (argument, command->arguments) {
        if (argument->role != ROLE_CODE)
            continue;
        const char *word = argument->words[0] + strspn(argument->words[0], "-");
        if (string_starts_with(word, "rdc") || string_starts_with(word, "relocatable-device-code"))
            links = string_equal(argument->value, "true");
        links |= string_among(word, "dc device-c");
    }
    return links;
}

string_list command_variant_flags(const struct command *command) {
    string_list words = {0};
    VECTOR_EACH (argument, command->arguments) {
        enum option_role role = argument->role;
        if ((role == ROLE_CODE && suits_lone_module(argument)) || role == ROLE_HOST_OPTIONS ||
            role == ROLE_INCLUDE_FOLDER || role == ROLE_SYSTEM_FOLDER || role == ROLE_DEFINE || role == ROLE_UNDEFINE)
            for (size_t index = 0; index < 2 && argument->words[index]; index++)
                VECTOR_PUSH(command->arena, words, argument->words[index]);
    }
    VECTOR_EACH (word, command->added_words)
        VECTOR_PUSH(command->arena, words, *word);
    return words;
}

/* A unit that is linked with other device code, or has headers that gtpp cannot carry, may not compile on its own. */
size_t command_most_compiled_in(const struct command *command, const struct unit *unit) {
    return links_device_code(command) || unit->has_computed_include ? MOST_COMPILED_IN : USUAL_MOST_COMPILED_IN;
}
