/* An nvcc command line, understood just enough to find its CUDA sources and to change them for their translations. */
#pragma once
#include "driver/options.h"
#include "syntax/unit.h"

struct command_argument {
    enum option_role role;
    const char *words[2]; /* as given; the second may be null */
    const char *value;
    bool is_implicit;        /* nvcc reads it by itself, from a file or the environment */
    const char *replacement; /* of an input */
};

struct command {
    struct arena *arena;
    const char *nvcc;
    string_list launchers; /* programs such as ccache, through which nvcc is started */
    VECTOR(struct command_argument) arguments;
    string_list added_words;
    string_list decision_files; /* which the output depends on, although nvcc never sees them */
    bool has_api;               /* the added words provide for gputune.h */
    bool omits_forced_includes; /* the translations include those files themselves */
};

struct command command_parse(struct arena *arena, const char *nvcc, string_list words);

/* The last argument with that role, or null. */
const struct command_argument *command_find(const struct command *command, enum option_role role);
bool command_is_cuda_source(const struct command *command, const struct command_argument *argument);
/* An input that nvcc compiles, in any language, and does not only link. */
bool command_is_source(const struct command *command, const struct command_argument *argument);
/* The macros and folders that the preprocessor gets: from nvcc's options, the host compiler's, and the environment. */
struct unit_options command_unit_options(const struct command *command);
/* The options that may change compiled code, except macros and folders, which show in the source that they lead to. */
const char *command_code_flags(const struct command *command);
/* The command with its replacements. Each of these lists begins with the program to start. */
string_list command_words(const struct command *command);
/* A command that only compiles `source`, in the same way, to `object`. */
string_list command_trial_words(const struct command *command, const char *source, const char *object);
/* The same for a source that is not translated. It gives no warning, since -Werror would fail each directive. */
string_list command_plain_trial_words(const struct command *command, const char *source, const char *object);
