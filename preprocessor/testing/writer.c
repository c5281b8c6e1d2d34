#include "testing/writer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void add_formatted(struct writer *writer, const char *format, va_list arguments) {
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    if (writer->text.length == writer->line_begin && *text && *text != '#') {
        size_t depth = writer->depth - (writer->depth && *text == '}');
        text_format(&writer->text, "%*s", 4 * (int)depth, "");
    }
    text_add(&writer->text, text);
    free(text);
}

void write_text(struct writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_formatted(writer, format, arguments);
    va_end(arguments);
}

bool lacks_on_host(const struct symbol *function) {
    VECTOR_EACH (global, function->globals)
        if (!span_mentions((*global)->specifiers, "__device__") || span_mentions((*global)->specifiers, "__host__"))
            return false;
    return !function->macros.count;
}

static void write_token(struct writer *writer, const struct token *token) {
    const char *text = token_is(token, "ceil_div") && lacks_on_host(token->symbol)
                           ? writer_fresh_name(writer, "ceil_div")
                           : token->symbol->text;
    write_text(writer, "%s", text);
    size_t end = writer->text.length;
    VECTOR_PUSH(writer->text.arena, writer->origins, {end - strlen(text), end, token->where});
    if (!writer->line_origin.source)
        writer->line_origin = token->where;
}

/* A template's type may be given in terms of an earlier one. `within` is the type that is being written, or null. */
static const struct test_value *type_named(const struct writer *writer, const struct symbol *name,
                                           const struct test_value *within) {
    const struct test_value *value = test_value_named(writer->test, name);
    bool is_type = value && value->parameter && value->parameter->kind == PARAMETER_TEMPLATE_TYPE;
    return is_type && (!within || value->parameter < within->parameter) ? value : NULL;
}

static void write_without(struct writer *writer, struct span span, const char *omitted,
                          const struct test_value *within) {
    size_t angles = 0, last_end = 0;
    SPAN_EACH (token, span) {
        const struct test_value *type = type_named(writer, token->symbol, within);
        angles += token_is(token, "<") - (angles && token_is(token, ">"));
        if (!angles && token_among(token, omitted))
            continue;
        if (last_end && last_end != token->where.begin)
            write_text(writer, " ");
        last_end = token->where.end;
        if (type)
            write_without(writer, type->value, "", type);
        else
            write_token(writer, token);
    }
}

void write_span(struct writer *writer, struct span span) {
    write_without(writer, span, "", NULL);
}

void write_type(struct writer *writer, struct span type) {
    write_without(writer, type,
                  "const volatile static __restrict__ __restrict __grid_constant__ __constant__ __device__ __managed__",
                  NULL);
}

/* The rest keeps the numbers that it has in what --emit prints. */
static void renumber_line(struct writer *writer) {
    struct text *text = &writer->text;
    struct location where = writer->line_origin;
    const char *line =
        arena_copy_text(text->arena, text->bytes + writer->line_begin, text->length - writer->line_begin);
    text->length = writer->line_begin;
    text_format(text, "#line %zu \"%s\"\n%s#line %zu \"host program\"\n", source_line(where.source, where.begin),
                where.source == writer->test->unit->main->source ? writer->path : where.source->path, line,
                writer->line_count + 1);
}

void write_line(struct writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_formatted(writer, format, arguments);
    va_end(arguments);
    const char *line = text_string(&writer->text) + writer->line_begin;
    writer->depth += string_ends_with(line, "{") - (line[strspn(line, " ")] == '}');
    text_add(&writer->text, "\n");
    writer->line_count++;
    if (writer->renumbers && writer->line_origin.source)
        renumber_line(writer);
    writer->line_begin = writer->text.length;
    writer->line_origin = (struct location){0};
}

void write_blank_line(struct writer *writer) {
    write_verbatim(writer, "\n");
}

void write_verbatim(struct writer *writer, const char *lines) {
    text_add(&writer->text, lines);
    for (const char *at = lines; *at; at++)
        writer->line_count += *at == '\n';
    writer->line_begin = writer->text.length;
}

const char *writer_fresh_name(const struct writer *writer, const char *wanted) {
    const struct test *test = writer->test;
    const struct symbol *symbol = symbols_intern(test->unit->symbols, wanted, strlen(wanted));
    bool is_taken = symbol->macros.count || symbol->globals.count || symbol->is_namespace ||
                    kernel_parameter(&test->kernel, symbol) || test_size_named(test, symbol) ||
                    test_value_named(test, symbol);
    return is_taken ? writer_fresh_name(writer, arena_format(writer->text.arena, "%s_", wanted)) : wanted;
}

struct location writer_origin(const struct writer *writer, struct location where) {
    struct location found = {0};
    VECTOR_EACH (origin, writer->origins) {
        if (origin->begin <= where.begin && where.begin < origin->end)
            found = origin->where;
        if (found.source == origin->where.source && origin->end == where.end && origin->where.end > found.end)
            found.end = origin->where.end;
    }
    return found;
}
