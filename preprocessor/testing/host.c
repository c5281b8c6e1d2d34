#include "testing/host.h"

#include "base/files.h"
#include "testing/launches.h"
#include "testing/test_function.h"
#include "testing/tests.h"

static bool reads_files(test_list tests) {
    VECTOR_EACH (test, tests)
        if (test_reads_files(test))
            return true;
    return false;
}

static void write_introduction(struct writer *writer, test_list tests) {
    const char *compiler = tests_have_tuning(tests) ? "gtpp" : "nvcc";
    write_line(writer, "// Tests the kernels of %s, which is the only file that it needs:", writer->path);
    write_line(writer, "//");
    write_line(writer, "//     %s -O2 -arch=native host.cu -o host && ./host", compiler);
    write_line(writer, "//");
    if (tests_have_tuning(tests))
        write_line(writer, "// Built with nvcc instead, it tests and does not tune.");
    write_line(writer, "// Start reading at %s(), near the end. The harness above it is the same for any kernel.",
               function_name(writer, "test_"));
}

static bool write_harness(struct writer *writer, test_list tests, const char *prefix) {
    struct arena *arena = writer->text.arena;
    const char *parts[] = {"calls",
                           "elements",
                           "array",
                           "comparison",
                           "causes",
                           "timing",
                           "test",
                           "checks",
                           "suite",
                           reads_files(tests) ? "npy" : NULL,
                           tests_have_tuning(tests) ? "tuning" : NULL};
    for (size_t index = 0; index < sizeof parts / sizeof *parts; index++) {
        if (!parts[index])
            continue;
        const char *text =
            file_read(arena, arena_format(arena, "%s/include/gputune/test/%s.cuh", prefix, parts[index]), NULL);
        if (!text)
            return false;
        write_blank_line(writer);
        write_verbatim(writer, text);
    }
    return true;
}

/* Only a function that is still named main may end without returning a value. */
static void write_inclusion(struct writer *writer) {
    const struct declaration *main = unit_main(writer->test->unit);
    write_blank_line(writer);
    if (main && !span_find(token_inside(statement_last_token(main->statement)->partner ?: main->parameters), "return"))
        write_verbatim(writer, "#pragma nv_diag_suppress 940\n#pragma GCC diagnostic ignored \"-Wreturn-type\"\n");
    if (main)
        write_line(writer, "#define main %s", writer_fresh_name(writer, "unused_main"));
    write_line(writer, "#include \"%s\"", writer->path);
    if (main)
        write_line(writer, "#undef main");
}

static void write_ceil_div(struct writer *writer) {
    const struct symbol *symbol = symbols_intern(writer->test->unit->symbols, "ceil_div", strlen("ceil_div"));
    if (!symbol->use_count || !lacks_on_host(symbol))
        return;
    write_blank_line(writer);
    write_line(writer, "constexpr long long %s(long long count, long long step) {",
               writer_fresh_name(writer, "ceil_div"));
    write_line(writer, "return (count + step - 1) / step;");
    write_line(writer, "}");
}

/* A macro that the file changes below its first test gets back the meaning that it has at this one. */
static void write_macros(struct writer *writer, const struct test *first) {
    const struct token *place = writer->test->kernel.declaration->name;
    VECTOR_EACH (symbol, writer->test->unit->symbols->all) {
        size_t count = (*symbol)->macros.count;
        if (count < 2 || macros_before(*symbol, first->kernel.declaration->name) == count)
            continue;
        const struct macro *macro = macro_at(*symbol, place);
        write_line(writer, "#undef %s", (*symbol)->text);
        if (macro)
            write_verbatim(writer, arena_format(writer->text.arena, "#define %s\n",
                                                span_text(writer->text.arena, line_operands(macro->line))));
    }
}

static void write_functions(struct writer *writer, test_list tests) {
    write_blank_line(writer);
    write_macros(writer, tests.items);
    write_namespaces_begin(writer);
    if (writer->test->is_tuned) {
        write_line(writer, "// gtpp turns the launch below its directive into a choice among variants.");
        write_tuned_function(writer);
        write_blank_line(writer);
    }
    write_test_function(writer);
    write_namespaces_end(writer);
}

static void write_case(struct writer *writer, const char *suite, const char *method, size_t index) {
    const struct test *test = writer->test;
    write_text(writer, "%s.%s(\"%s", suite, method, test->sizes.count ? "" : "as written");
    VECTOR_EACH (size, test->sizes)
        write_text(writer, "%s%s=%lld", size == test->sizes.items ? "" : " ", size->name->symbol->text,
                   size->values.items[index]);
    write_text(writer, "\", ");
    VECTOR_EACH (name, test->kernel.namespaces)
        write_text(writer, "%s%s", *name, **name ? "::" : "");
    write_text(writer, "%s", function_name(writer, "test_"));
    VECTOR_EACH (size, test->sizes)
        write_text(writer, ", %lld", size->values.items[index]);
    write_line(writer, ");");
}

static void write_main(struct writer *writer, test_list tests) {
    const char *suite = writer_fresh_name(writer, "suite");
    write_blank_line(writer);
    write_line(writer, "int main(int argc, char **argv) {");
    write_line(writer, "gputune_test::Suite %s(argc, argv);", suite);
    VECTOR_EACH (test, tests) {
        writer->test = test;
        write_line(writer, "if (%s.begin_kernel(\"%s\")) {", suite, test->kernel.name);
        for (size_t index = 0; index < test->case_count; index++)
            write_case(writer, suite, index < test->listed_count ? "run_size" : "run_awkward_size", index);
        for (size_t index = 0; test->is_tuned && index < test->listed_count; index++)
            write_case(writer, suite, "tune_size", index);
        write_line(writer, "}");
    }
    write_line(writer, "return %s.exit_status();", suite);
    write_line(writer, "}");
}

const char *host_program(test_list tests, const struct host_options *options) {
    struct writer writer = {.text = {.arena = tests.items[0].unit->arena},
                            .path = options->path,
                            .renumbers = options->renumbers,
                            .test = tests.items};
    if (options->renumbers)
        text_add(&writer.text, "#line 1 \"host program\"\n");
    writer.line_begin = writer.text.length;
    write_introduction(&writer, tests);
    if (!write_harness(&writer, tests, options->prefix))
        return NULL;
    write_inclusion(&writer);
    write_ceil_div(&writer);
    VECTOR_EACH (test, tests) {
        writer.test = test;
        write_functions(&writer, tests);
    }
    write_main(&writer, tests);
    return text_string(&writer.text);
}

struct host_sketch host_sketch(struct unit *unit, test_list tests) {
    struct host_sketch sketch = {.writer = {.text = {.arena = unit->arena}, .test = tests.items}, .tests = tests};
    struct writer *writer = &sketch.writer;
    text_append(&writer->text, unit->main->source->text, unit->main->source->length);
    write_verbatim(writer, "\n\n");
    write_ceil_div(writer);
    VECTOR_EACH (test, tests) {
        writer->test = test;
        write_macros(writer, tests.items);
        write_namespaces_begin(writer);
        if (test->is_tuned)
            write_tuned_function(writer);
        write_namespaces_end(writer);
        VECTOR_PUSH(unit->arena, sketch.test_ends, writer->text.length);
    }
    return sketch;
}

const struct test *host_sketch_test_at(const struct host_sketch *sketch, size_t offset) {
    if (offset <= sketch->tests.items[0].unit->main->source->length)
        return NULL;
    size_t index = 0;
    while (index + 1 < sketch->test_ends.count && offset >= sketch->test_ends.items[index])
        index++;
    return &sketch->tests.items[index];
}
