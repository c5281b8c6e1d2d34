#include "base/files.h"
#include "driver/command.h"
#include "driver/survey.h"
#include "unit.h"
#include <stdlib.h>
#include <string.h>

static struct command parse(struct arena *arena, const char *line) {
    string_list words = {0};
    for (char *rest = arena_format(arena, "%s", line); rest;)
        VECTOR_PUSH(arena, words, strsep(&rest, " "));
    return command_parse(arena, "nvcc", words);
}

static const char *sources_of(struct arena *arena, const char *line) {
    struct command command = parse(arena, line);
    struct text sources = {.arena = arena};
    VECTOR_EACH (argument, command.arguments)
        if (command_is_cuda_source(&command, argument))
            text_format(&sources, "%s;", argument->value);
    return text_string(&sources);
}

static bool compile_alike(struct arena *arena, const char *left, const char *right) {
    struct command first = parse(arena, left), second = parse(arena, right);
    return string_equal(command_code_flags(&first), command_code_flags(&second));
}

TEST(the_option_table_is_sorted) {
    for (size_t index = 1; index < nvcc_option_count; index++)
        assert_true(strcmp(nvcc_options[index - 1].short_name, nvcc_options[index].short_name) < 0);
}

TEST(values_of_options_are_not_sources) {
    struct arena *arena = arena_create();
    assert_string_equal(sources_of(arena, "-o out.cu a.cu -I dir.cu b.cpp -include x.cu c.cu"), "a.cu;c.cu;");
    assert_string_equal(sources_of(arena, "-x cu b.cpp"), "b.cpp;");
    assert_string_equal(sources_of(arena, "-x cu -static-global-template-stub false -jtd 50 b.cpp"), "b.cpp;");
    arena_destroy(arena);
}

TEST(only_options_that_can_change_code_are_in_the_key) {
    struct arena *arena = arena_create();
    assert_true(compile_alike(arena, "-O2 a.cu -o one", "-O2 -c b.cu -o two -MD -MF two.d"));
    assert_false(compile_alike(arena, "-O2 a.cu", "-O2 --use_fast_math a.cu"));
    assert_false(compile_alike(arena, "-arch=sm_80 a.cu", "-arch=sm_90 a.cu"));
    assert_false(compile_alike(arena, "-Xcompiler -O1 a.cu", "-Xcompiler -O2 a.cu"));
    arena_destroy(arena);
}

static const char *joined(struct arena *arena, string_list words) {
    struct text line = {.arena = arena};
    VECTOR_EACH (word, words)
        text_format(&line, "%s;", *word);
    return text_string(&line);
}

TEST(the_host_compilers_folders_and_macros_come_first) {
    struct arena *arena = arena_create();
    setenv("CPATH", "last:", 1);
    setenv("CPLUS_INCLUDE_PATH", "library", 1);
    struct command command = parse(arena, "-Ia,\"b,c\" -DA=1\\,2,B=\\\"x\\\" -Xcompiler -Wall,-I -Xcompiler=host,-DH=3 "
                                          "-iquotequoted -isystem/forwarded -isystem=own");
    struct unit_options options = command_unit_options(&command);
    assert_string_equal(joined(arena, options.include_folders), "quoted;host;a;b,c;last;.;");
    assert_string_equal(joined(arena, options.system_folders), "/forwarded;own;library;");
    assert_string_equal(options.definitions, "#define H 3\n#define A 1,2\n#define B \"x\"\n");
    unsetenv("CPATH");
    unsetenv("CPLUS_INCLUDE_PATH");
    arena_destroy(arena);
}

TEST(a_trial_compiles_alike_and_produces_nothing_else) {
    struct arena *arena = arena_create();
    struct command command = parse(arena, "-O2 -include k.cuh -ltoir -MD -MF a.d --save-temps a.cu b.o -o app");
    command.omits_forced_includes = true;
    assert_string_equal(joined(arena, command_trial_words(&command, "t.cu", "t.o")), "nvcc;-O2;-c;-o;t.o;t.cu;");
    assert_string_equal(joined(arena, command_plain_trial_words(&command, "a.cu", "t.o")),
                        "nvcc;-O2;-include;k.cuh;-w;-c;-o;t.o;a.cu;");
    arena_destroy(arena);
}

static void write_text(struct arena *arena, const char *folder, const char *name, const char *text) {
    const char *path = arena_format(arena, "%s/%s", folder, name);
    assert_true(folder_create(arena, path_folder(arena, path)) && file_write(arena, path, text, strlen(text)));
}

/* Also checks the promise that matters: the survey never misses what the translator would find. */
static bool is_suspected(struct arena *arena, const char *folder, const char *text) {
    struct unit_options options = {0};
    VECTOR_PUSH(arena, options.include_folders, arena_format(arena, "%s/include", folder));
    write_text(arena, folder, "main.cu", text);
    const char *path = arena_format(arena, "%s/main.cu", folder);
    struct diagnostics diagnostics = {.messages = {.arena = arena}};
    struct unit *unit = unit_load(arena, &diagnostics, source_create(arena, path, text, strlen(text)), &options);
    bool may_find = survey_may_find_directive(arena, path, &options);
    assert_true(may_find || !unit->directive_count);
    return may_find;
}

TEST(the_survey_follows_includes_however_they_are_written) {
    struct arena *arena = arena_create();
    const char *folder = mkdtemp(arena_format(arena, "/tmp/survey-XXXXXX"));
    assert_non_null(folder);
    write_text(arena, folder, "include/deep/tuned.h", "#pragma gputune param(X: 1)\n");
    write_text(arena, folder, "include/deep/outer.h", "#include \"tuned.h\"");
    write_text(arena, folder, "include/shadowed.h", "#include <deep/outer.h>\n");
    write_text(arena, folder, "include/empty.h", "");
    write_text(arena, folder, "shadowed.h", "#include \"./shadowed.h\"\n#include \"include/../shadowed.h\"\n");
    static const char *const found[] = {
        "#include <shadowed.h>",         " # include\t\"deep/outer.h\"\r\n",
        "#include<deep/outer.h>\n",      "#include /* why */ <deep/outer.h>\n",
        "#include \\\n<deep/outer.h>\n", "// include \"half\n#include <deep/outer.h>\n"};
    static const char *const clear[] = {"", "#include", "#include <", "#include \"shadowed.h\"\n",
                                        "#include <tuned.h>\n#include <deep>\n#include <empty.h>\n"};
    for (size_t index = 0; index < sizeof found / sizeof *found; index++)
        assert_true(is_suspected(arena, folder, found[index]));
    for (size_t index = 0; index < sizeof clear / sizeof *clear; index++)
        assert_false(is_suspected(arena, folder, clear[index]));
    folder_remove(folder);
    arena_destroy(arena);
}

RUN_TESTS("command", cmocka_unit_test(the_option_table_is_sorted), cmocka_unit_test(values_of_options_are_not_sources),
          cmocka_unit_test(only_options_that_can_change_code_are_in_the_key),
          cmocka_unit_test(the_host_compilers_folders_and_macros_come_first),
          cmocka_unit_test(a_trial_compiles_alike_and_produces_nothing_else),
          cmocka_unit_test(the_survey_follows_includes_however_they_are_written))
