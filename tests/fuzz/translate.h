/* Takes any bytes through all of the translator. The fuzzer and the test that replays its findings share this.
 *
 * A line `@@` ends a file: the main file comes first, then the headers a.h and b.h. No real file is ever opened. */
#pragma once
#include "analysis/analyse.h"
#include "emit/emit.h"
#include "testing/host.h"
#include "testing/test_function.h"
#include "testing/tests.h"
#include <string.h>

enum outcome { OUTCOME_UNTOUCHED, OUTCOME_REFUSED, OUTCOME_TRANSLATED, OUTCOME_INCONSISTENT };

/* Returns the main file. */
static struct source *split_files(struct arena *arena, const char *bytes, size_t length, struct table *headers) {
    static const char separator[] = "\n@@\n", *const paths[] = {"main.cu", "a.h", "b.h"};
    const char *end = bytes + length;
    for (size_t index = 0; index < sizeof paths / sizeof *paths; index++) {
        const char *found = memmem(bytes, (size_t)(end - bytes), separator, strlen(separator));
        size_t own_length = (size_t)((found ? found : end) - bytes);
        *table_slot(headers, paths[index], strlen(paths[index])) =
            source_create(arena, paths[index], arena_copy_text(arena, bytes, own_length), own_length);
        bytes = found ? found + strlen(separator) : end;
    }
    return table_find(headers, paths[0], strlen(paths[0]));
}

/* As gputune check and gputune run do, but for the harness, which is a file. */
static void write_tests(struct unit *unit) {
    test_list tests = tests_read(unit);
    tests_choose(unit, tests, NULL);
    struct writer writer = {.text = {.arena = unit->arena}, .path = "main.cu", .renumbers = true};
    VECTOR_EACH (test, tests) {
        writer.test = test;
        write_test_function(&writer);
    }
    if (tests.count)
        host_sketch(unit, tests);
}

static enum outcome translate_unit(struct unit *unit) {
    const struct diagnostics *diagnostics = unit->diagnostics;
    if (!unit->directive_count)
        return OUTCOME_UNTOUCHED;
    const struct plan *plan = analyse(unit, &(struct analysis_terms){.flags = "", .most_compiled_in = 2});
    if (!plan) {
        bool is_explained = diagnostics->error_count && strstr(text_string(&diagnostics->messages), ": error: ");
        return is_explained ? OUTCOME_REFUSED : OUTCOME_INCONSISTENT;
    }
    struct emit_options options = {
        .prefix = "/prefix", .folder = "/translated", .directory = "/", .compiler.lean_header = ""};
    options.tags_variants = unit->main->source->length % 2;
    translation files = emit_translation(unit->arena, plan, &options);
    bool is_whole = files.count && files.items[0].source == unit->main->source && files.items[0].text.length;
    is_whole &= !diagnostics->error_count;
    write_tests(unit);
    return is_whole ? OUTCOME_TRANSLATED : OUTCOME_INCONSISTENT;
}

static enum outcome translate_bytes(const char *bytes, size_t length) {
    struct arena *arena = arena_create();
    struct table headers = {.arena = arena};
    struct diagnostics diagnostics = {.messages = {.arena = arena}};
    struct unit_options options = {.definitions = "#define GIVEN 1\n", .headers = &headers};
    struct source *source = split_files(arena, bytes, length, &headers);
    enum outcome outcome = translate_unit(unit_load(arena, &diagnostics, source, &options));
    arena_destroy(arena);
    return outcome;
}
