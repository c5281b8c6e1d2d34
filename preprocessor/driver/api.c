#include "driver/api.h"

#include "driver/process.h"
#include "driver/survey.h"

/* nvcc lets neither backslashes nor commas through to a macro, so the path is spelled in hexadecimal. */
static const char *library_definition(struct arena *arena) {
    struct text word = {.arena = arena};
    text_add(&word, "-DGPUTUNE_LIBRARY_HEX=0x");
    for (const char *at = arena_format(arena, "%s/lib/libgputune.so", process_prefix(arena)); *at; at++)
        text_format(&word, "%02x", (unsigned char)*at);
    return text_string(&word);
}

/* The header has a folder to itself, since the prefix's include/ may hold others that the program does not want. */
void api_provide_if_used(struct command *command, const char *source) {
    struct arena *arena = command->arena;
    struct unit_options options = command_unit_options(command);
    if (command->has_api || !survey_may_find_api(arena, source, &options))
        return;
    command->has_api = true;
    VECTOR_PUSH(arena, command->added_words,
                arena_format(arena, "-I\"%s/include/gputune/api\"", process_prefix(arena)));
    VECTOR_PUSH(arena, command->added_words, library_definition(arena));
}
