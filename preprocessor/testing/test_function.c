#include "testing/test_function.h"

#include "base/files.h"
#include "testing/launches.h"

/* The object through which the function reaches the harness. */
static const char *test_name(const struct writer *writer) {
    return writer_fresh_name(writer, "test");
}

static const char *name_of(const struct test_array *array) {
    return array->parameter->name->symbol->text;
}

static const char *name_with(const struct writer *writer, const struct test_array *array, const char *suffix) {
    return writer_fresh_name(writer, arena_format(writer->text.arena, "%s%s", name_of(array), suffix));
}

static void write_quoted(struct writer *writer, const char *string) {
    struct text quoted = {.arena = writer->text.arena};
    text_add_quoted(&quoted, string);
    write_text(writer, "%s", text_string(&quoted));
}

static void write_requirements(struct writer *writer) {
    VECTOR_EACH (requirement, writer->test->directive->requirements) {
        write_text(writer, "%s.require(", test_name(writer));
        write_span(writer, *requirement);
        write_text(writer, ", ");
        write_quoted(writer, span_text(writer->text.arena, *requirement));
        write_line(writer, ");");
    }
}

/* A file's name counts from the folder of the kernel's. */
static void write_file_name(struct writer *writer, const char *literal) {
    const char *folder = literal[1] == '/' ? "" : path_folder(writer->text.arena, writer->path);
    write_text(writer, "\"%s", folder);
    for (const char *rest = literal + 1; *rest;) {
        int length = (int)strcspn(rest, "{}");
        write_text(writer, "%.*s%s", length, rest,
                   rest[length] == '{'   ? "\" + std::to_string("
                   : rest[length] == '}' ? ") + \""
                                         : "");
        rest += length + (rest[length] != 0);
    }
}

/* That of the first size, so that a call such as min(i + 1, n - 1) is not ambiguous. */
static void write_index_type(struct writer *writer) {
    const struct test_size *size = writer->test->sizes.count ? writer->test->sizes.items : NULL;
    if (size && size->parameter && !parameter_is_narrow(size->parameter))
        write_type(writer, size->parameter->type);
    else
        write_text(writer, size && !size->parameter ? "long long" : "int");
}

static void write_loop_head(struct writer *writer, const char *pointer) {
    const char *end = writer_fresh_name(writer, "end");
    write_text(writer, "for (");
    write_index_type(writer);
    write_text(writer, " i = 0, %s = %s.length<", end, test_name(writer));
    write_index_type(writer);
    write_line(writer, ">(%s); i < %s; i++)", pointer, end);
}

static void write_contents(struct writer *writer, const char *pointer, struct test_contents contents) {
    const char *test = test_name(writer);
    if (contents.kind == CONTENTS_DEFAULT || (contents.kind == CONTENTS_RANDOM && span_is_empty(contents.span)))
        return;
    if (contents.kind == CONTENTS_EXPRESSION) {
        write_loop_head(writer, pointer);
        write_text(writer, "    %s[i] = ", pointer);
        write_span(writer, contents.span);
        return write_line(writer, ";");
    }
    const char *method = contents.kind == CONTENTS_FILE     ? "load"
                         : contents.kind == CONTENTS_RANDOM ? "fill_randomly"
                                                            : "fill";
    write_text(writer, "%s.%s(%s, ", test, method, pointer);
    if (contents.kind == CONTENTS_FILE)
        write_file_name(writer, contents.span.first->symbol->text);
    else
        write_span(writer, contents.span);
    write_line(writer, ");");
}

static void write_global_length(struct writer *writer, const struct test_array *array) {
    write_text(writer, "sizeof ");
    write_global_name(writer, array->global);
    write_text(writer, " / sizeof(");
    write_type(writer, array->parameter->type);
    write_text(writer, ")");
}

static void write_copy(struct writer *writer, const struct test_array *array) {
    if (!array->global)
        return write_line(writer, "auto *%s = %s.copy_to_gpu(%s);", name_with(writer, array, "_gpu"), test_name(writer),
                          name_of(array));
    write_text(writer, "%s.copy_to_symbol(", test_name(writer));
    write_global_name(writer, array->global);
    write_line(writer, ", %s);", name_of(array));
}

static void write_array(struct writer *writer, const struct test_array *array) {
    const char *role = array->parameter->is_read_only             ? "read_only"
                       : array->contents.kind == CONTENTS_DEFAULT ? "writable"
                                                                  : "updated";
    write_text(writer, "auto *%s = %s.add_array<", name_of(array), test_name(writer));
    write_type(writer, array->parameter->type);
    write_text(writer, ">(\"%s\", ", name_of(array));
    /* An error on this line is more likely in the length than in the kernel's parameter. */
    writer->line_origin = (struct location){0};
    if (span_is_empty(array->length) && array->global)
        write_global_length(writer, array);
    else if (span_is_empty(array->length))
        write_text(writer, "%s", writer->test->sizes.items[0].name->symbol->text);
    else
        write_span(writer, array->length);
    write_line(writer, ", gputune_test::Role::%s);", role);
}

static void write_arrays(struct writer *writer) {
    const struct test *test = writer->test;
    write_line(writer, "// The arrays on the host. Each starts with random contents.");
    VECTOR_EACH (array, test->arrays)
        write_array(writer, array);
    /* In the directive's order, since one array's contents may be computed from another's. */
    VECTOR_EACH (listed, test->directive->test.arrays) {
        const struct test_array *array = test_array_named(test, listed->label.first->symbol);
        write_contents(writer, name_of(array), array->contents);
    }
    write_blank_line(writer);
    write_line(writer, "// A kernel can use only the GPU's own memory.");
    VECTOR_EACH (array, test->arrays)
        write_copy(writer, array);
}

static void write_sections(struct writer *writer) {
    VECTOR_EACH (section, writer->test->directive->sections) {
        write_text(writer, "%s.%s(", test_name(writer), section->is_scratch ? "mark_scratch" : "mark_result");
        write_span(writer, section->pointer);
        if (section->first.first) {
            write_text(writer, ", %s", span_is_empty(section->first) ? "0" : "");
            write_span(writer, section->first);
            write_text(writer, "%s", span_is_empty(section->count) ? "" : ", ");
            write_span(writer, section->count);
        }
        write_line(writer, ");");
    }
}

/* An array that no launch changes passes for an input, unless the source shows that it can be none. */
static void write_outputs(struct writer *writer) {
    const struct test *test = writer->test;
    VECTOR_EACH (array, test->arrays)
        if (!array->parameter->is_read_only && array->contents.kind == CONTENTS_DEFAULT &&
            array->expected.kind == CONTENTS_DEFAULT && !test_has_section_of(test, array) &&
            !span_has_symbol(test->directive->reference, array->parameter->name->symbol) &&
            kernel_only_assigns(&test->kernel, array->parameter->name->symbol))
            write_line(writer, "%s.mark_result(%s);", test_name(writer), name_of(array));
}

static void write_judging(struct writer *writer) {
    struct tolerance tolerance = writer->test->directive->tolerance;
    const char *test = test_name(writer);
    if (tolerance.is_exact)
        tolerance.absolute = tolerance.relative = 0;
    if (tolerance.absolute >= 0)
        write_line(writer, "%s.tolerance.absolute = %.15g;", test, tolerance.absolute);
    if (tolerance.relative >= 0)
        write_line(writer, "%s.tolerance.relative = %.15g;", test, tolerance.relative);
    if (span_mentions(writer->test->kernel.body, "__shared__"))
        write_line(writer, "%s.uses_shared_memory = true;", test);
    write_sections(writer);
    write_outputs(writer);
}

static void write_shared_allowance(struct writer *writer) {
    if (span_is_empty(writer->test->directive->overrides[GEOMETRY_SHARED]))
        return;
    write_text(writer, "gputune_test::allow_shared_memory((const void *)");
    write_kernel_name(writer);
    write_line(writer, ", %s);", writer_fresh_name(writer, "shared_bytes"));
}

static void write_tuning(struct writer *writer) {
    const struct test *test = writer->test;
    const char *lead = "";
    struct span name = test->directive->name;
    write_line(writer, "if (%s.is_tuning) {", test_name(writer));
    write_text(writer, "%s(", function_name(writer, "tune_"));
    VECTOR_EACH (size, test->sizes) {
        write_text(writer, "%s%s", lead, size->name->symbol->text);
        lead = ", ";
    }
    VECTOR_EACH (array, test->arrays) {
        if (array->global)
            continue;
        write_text(writer, "%s%s", lead, name_with(writer, array, "_gpu"));
        lead = ", ";
    }
    write_line(writer, ");");
    write_line(writer, "%s.summary = gputune_test::describe_decision(\"%s\");", test_name(writer),
               span_is_empty(name) ? test->kernel.name : name.first->symbol->text);
    write_line(writer, "return;");
    write_line(writer, "}");
}

static void write_expectations(struct writer *writer) {
    const struct test *test = writer->test;
    struct span reference = test->directive->reference;
    if (span_is_empty(reference) && !test->directive->test.expectations.count)
        return;
    write_blank_line(writer);
    write_line(writer, "// The right answer, from the host's arrays, which are still as they were before the launch.");
    VECTOR_EACH (expectation, test->directive->test.expectations) {
        const struct test_array *array = test_array_named(test, expectation->label.first->symbol);
        const char *name = name_with(writer, array, "_expected");
        write_line(writer, "auto *%s = %s.add_expectation(%s);", name, test_name(writer), name_of(array));
        write_contents(writer, name, array->expected);
    }
    if (span_is_empty(reference))
        return;
    write_span(writer, reference);
    write_line(writer, ";");
    VECTOR_EACH (array, test->arrays)
        if (!array->parameter->is_read_only && array->expected.kind == CONTENTS_DEFAULT &&
            span_has_symbol(reference, array->parameter->name->symbol))
            write_line(writer, "%s.add_expectation(%s);", test_name(writer), name_of(array));
}

void write_test_function(struct writer *writer) {
    const char *test = test_name(writer);
    write_text(writer, "static void %s(gputune_test::Test &%s", function_name(writer, "test_"), test);
    write_size_parameters(writer, ", ");
    write_line(writer, ") {");
    write_locals(writer);
    write_requirements(writer);
    write_shared_allowance(writer);
    write_blank_line(writer);
    write_arrays(writer);
    if (writer->test->is_tuned)
        write_tuning(writer);
    write_blank_line(writer);
    write_judging(writer);
    write_text(writer, "%s.check_launch(%s, %s, [&] { ", test, writer_fresh_name(writer, "grid"),
               writer_fresh_name(writer, "block"));
    write_launch(writer, "_gpu");
    write_line(writer, " });");
    write_expectations(writer);
    write_line(writer, "%s.check_results();", test);
    write_line(writer, "%s.measure();", test);
    write_line(writer, "}");
}
