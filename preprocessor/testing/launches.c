#include "testing/launches.h"

static void write_value(struct writer *writer, const struct test_value *value) {
    if (value->parameter && value->parameter->kind == PARAMETER_TEMPLATE_TYPE)
        return;
    write_text(writer, "%s%s", value->parameter || value->is_param ? "" : "[[maybe_unused]] ",
               value->is_constant ? "constexpr " : "");
    if (value->parameter)
        write_type(writer, value->parameter->type);
    else
        write_text(writer, value->is_param ? "int" : "auto");
    write_text(writer, " ");
    write_span(writer, (struct span){value->name, value->name->next});
    write_text(writer, " = ");
    write_span(writer, value->value);
    write_line(writer, ";");
}

/* One thread for each element, along each side that the block has. */
static void write_usual_grid(struct writer *writer) {
    const struct test *test = writer->test;
    const char *block = writer_fresh_name(writer, "block");
    size_t sides = span_split_expressions(writer->text.arena, test_block(test)).count;
    for (size_t side = 0; side < 3 && (side < sides || side < test->kernel.dimensions); side++)
        write_text(writer, "%s(%s + %s.%c - 1) / %s.%c", side ? ", " : "", test->sizes.items[0].name->symbol->text,
                   block, "xyz"[side], block, "xyz"[side]);
}

/* `dim3 block(n)` is an expression whatever n is, where `dim3 block(int(n))` would declare a function. */
static void write_dimensions(struct writer *writer, const char *name, struct span sides) {
    bool may_declare = token_is(sides.first->next, "(") && token_skip(sides.first->next) == sides.end &&
                       (sides.first->kind == TOKEN_KEYWORD || string_ends_with(sides.first->symbol->text, "_t"));
    write_text(writer, "dim3 %s%s", writer_fresh_name(writer, name), may_declare ? " = dim3(" : "(");
    write_span(writer, sides);
    write_line(writer, ");");
}

void write_locals(struct writer *writer) {
    const struct span *geometry = writer->test->directive->overrides;
    VECTOR_EACH (value, writer->test->values)
        write_value(writer, value);
    if (span_is_empty(test_block(writer->test)))
        write_line(writer, "dim3 %s(%d);", writer_fresh_name(writer, "block"), USUAL_BLOCK);
    else
        write_dimensions(writer, "block", test_block(writer->test));
    if (span_is_empty(geometry[GEOMETRY_GRID])) {
        write_text(writer, "dim3 %s(", writer_fresh_name(writer, "grid"));
        write_usual_grid(writer);
        write_line(writer, ");");
    } else {
        write_dimensions(writer, "grid", geometry[GEOMETRY_GRID]);
    }
    if (!span_is_empty(geometry[GEOMETRY_SHARED])) {
        write_text(writer, "size_t %s = ", writer_fresh_name(writer, "shared_bytes"));
        write_span(writer, geometry[GEOMETRY_SHARED]);
        write_line(writer, ";");
    }
}

void write_global_name(struct writer *writer, const struct declaration *global) {
    const struct test *test = writer->test;
    const struct symbol *name = global->name->symbol;
    if (kernel_parameter(&test->kernel, name) || test_size_named(test, name) || test_value_named(test, name) ||
        test_array_named(test, name)) {
        write_text(writer, "::");
        VECTOR_EACH (space, test->kernel.namespaces)
            write_text(writer, "%s%s", global->is_in_namespace ? *space : "",
                       global->is_in_namespace && **space ? "::" : "");
    }
    write_text(writer, "%s", span_text(writer->text.arena, token_with_qualifiers(global->name)));
}

void write_kernel_name(struct writer *writer) {
    const char *lead = "<";
    write_global_name(writer, writer->test->kernel.declaration);
    VECTOR_EACH (parameter, writer->test->kernel.parameters) {
        if (parameter_is_of_template(parameter)) {
            write_text(writer, "%s", lead);
            write_span(writer, (struct span){parameter->name, parameter->name->next});
            lead = ", ";
        }
    }
    write_text(writer, "%s", *lead == ',' ? ">" : "");
}

void write_launch(struct writer *writer, const char *array_suffix) {
    const char *lead = "";
    write_kernel_name(writer);
    write_text(writer, "<<<%s, %s", writer_fresh_name(writer, "grid"), writer_fresh_name(writer, "block"));
    if (!span_is_empty(writer->test->directive->overrides[GEOMETRY_SHARED]))
        write_text(writer, ", %s", writer_fresh_name(writer, "shared_bytes"));
    write_text(writer, ">>>(");
    VECTOR_EACH (parameter, writer->test->kernel.parameters) {
        if (parameter_is_of_template(parameter))
            continue;
        const char *name = parameter->name->symbol->text;
        if (parameter->kind == PARAMETER_ARRAY && *array_suffix)
            name = writer_fresh_name(writer, arena_format(writer->text.arena, "%s%s", name, array_suffix));
        write_text(writer, "%s%s", lead, name);
        lead = ", ";
    }
    write_text(writer, ");");
}

const char *write_size_parameters(struct writer *writer, const char *lead) {
    VECTOR_EACH (size, writer->test->sizes) {
        write_text(writer, "%s", lead);
        if (size->parameter)
            write_type(writer, size->parameter->type);
        else
            write_text(writer, "long long");
        write_text(writer, " %s", size->name->symbol->text);
        lead = ", ";
    }
    return lead;
}

/* Scratch in a part of an array says nothing of the rest. */
static bool has_role_throughout(const struct test *test, const struct test_array *array) {
    VECTOR_EACH (section, test->directive->sections)
        if (section->pointer.first->symbol == array->parameter->name->symbol &&
            (!section->is_scratch || !section->first.first))
            return true;
    return false;
}

/* To the tuner, one `out` means that nothing else is a result. To a test it only narrows the array that it names. Where
 * a scratch section lies in an `out`, the tuner lets the scratch hold. */
static void write_other_results(struct writer *writer) {
    const struct test *test = writer->test;
    bool has_out = false;
    VECTOR_EACH (section, test->directive->sections)
        has_out |= !section->is_scratch;
    VECTOR_EACH (array, test->arrays)
        if (has_out && !array->parameter->is_read_only && !has_role_throughout(test, array))
            write_text(writer, " out(%s)", array->parameter->name->symbol->text);
}

/* The log names the site by the kernel's own file and line. */
static void write_site(struct writer *writer) {
    const struct test *test = writer->test;
    struct location kernel = test->kernel.declaration->name->where;
    bool renumbers = writer->renumbers;
    writer->renumbers = false;
    if (renumbers)
        text_format(&writer->text, "#line %zu \"%s\"\n", source_line(kernel.source, kernel.begin) - 1, writer->path);
    writer->line_begin = writer->text.length;
    write_text(writer, "#pragma gputune");
    VECTOR_EACH (clause, test->directive->tuning_clauses) {
        write_text(writer, " ");
        write_span(writer, *clause);
    }
    write_other_results(writer);
    write_line(writer, "%s", "");
    write_launch(writer, "");
    write_line(writer, "%s", "");
    writer->renumbers = renumbers;
}

void write_tuned_function(struct writer *writer) {
    bool renumbers = writer->renumbers;
    /* The test's own function has the same lines, so their errors are shown there. */
    writer->renumbers = false;
    write_text(writer, "static void %s(", function_name(writer, "tune_"));
    const char *lead = write_size_parameters(writer, "");
    VECTOR_EACH (array, writer->test->arrays) {
        if (array->global)
            continue;
        write_text(writer, "%s%s", lead, array->parameter->is_read_only ? "const " : "");
        write_type(writer, array->parameter->type);
        write_text(writer, " *%s", array->parameter->name->symbol->text);
        lead = ", ";
    }
    write_line(writer, ") {");
    write_locals(writer);
    writer->renumbers = renumbers;
    write_site(writer);
    if (renumbers)
        text_format(&writer->text, "#line %zu \"host program\"\n", writer->line_count + 1);
    writer->line_begin = writer->text.length;
    write_line(writer, "}");
}

const char *function_name(const struct writer *writer, const char *prefix) {
    return writer_fresh_name(writer, arena_format(writer->text.arena, "%s%s", prefix, writer->test->kernel.name));
}

void write_namespaces_begin(struct writer *writer) {
    VECTOR_EACH (name, writer->test->kernel.namespaces)
        write_verbatim(writer, arena_format(writer->text.arena, "namespace %s%s{\n", *name, **name ? " " : ""));
}

void write_namespaces_end(struct writer *writer) {
    for (size_t count = writer->test->kernel.namespaces.count; count; count--)
        write_verbatim(writer, "} // namespace\n");
}
