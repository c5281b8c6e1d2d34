#include "driver/command.h"
#include "unit.h"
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
    arena_destroy(arena);
}

TEST(only_options_that_can_change_code_are_in_the_key) {
    struct arena *arena = arena_create();
    assert_true(compile_alike(arena, "-O2 a.cu -o one", "-O2 -c b.cu -o two -MD -MF two.d"));
    assert_false(compile_alike(arena, "-O2 a.cu", "-O2 --use_fast_math a.cu"));
    assert_false(compile_alike(arena, "-arch=sm_80 a.cu", "-arch=sm_90 a.cu"));
    arena_destroy(arena);
}

RUN_TESTS("command", cmocka_unit_test(the_option_table_is_sorted), cmocka_unit_test(values_of_options_are_not_sources),
          cmocka_unit_test(only_options_that_can_change_code_are_in_the_key))
