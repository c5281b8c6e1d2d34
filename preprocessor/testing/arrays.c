/* Gives each pointer that the kernel takes its length, its contents and what is expected of it. */
#include "analysis/site.h"
#include "testing/test.h"

static struct test_array *find_array(const struct test *test, const struct token *name) {
    struct test_array *array = test_array_named(test, name->symbol);
    if (array)
        return array;
    struct suggestion suggestion = {.wanted = name->symbol->text};
    VECTOR_EACH (other, test->arrays)
        suggestion_offer(&suggestion, other->parameter->name->symbol->text);
    report_error(test->unit->diagnostics, name->where, "kernel '%s' has no pointer named '%s'%s", test->kernel.name,
                 name->symbol->text,
                 suggestion.best ? arena_format(test->unit->arena, "; did you mean '%s'?", suggestion.best) : "");
    return NULL;
}

static void refuse(const struct test *test, struct span where, const char *message) {
    report_error(test->unit->diagnostics, span_location(where), "%s", message);
}

/* A name in braces stands for a size. */
static void check_file_name(const struct test *test, struct span span) {
    const char *name = span.first->symbol->text;
    if (!span_is_single(span) || !string_ends_with(name, ".npy\""))
        return refuse(test, span, "a file is one string that ends in .npy, as in \"a.npy\" or \"a_{n}.npy\"");
    for (const char *open = name; (open = strchr(open, '{')); open++) {
        size_t length = strcspn(open + 1, "}");
        if (!open[1 + length] || !test_size_named(test, symbols_intern(test->unit->symbols, open + 1, length)))
            return refuse(test, span, "braces in a file's name hold the name of a size, as in \"a_{n}.npy\"");
    }
}

static struct test_contents read_contents(const struct test *test, struct span span) {
    if (span_is_empty(span))
        return (struct test_contents){CONTENTS_DEFAULT, span};
    struct token *first = span.first, *number = token_is(first, "-") ? first->next : first;
    if (number->kind == TOKEN_NUMBER && number->next == span.end)
        return (struct test_contents){CONTENTS_NUMBER, span};
    if (first->kind == TOKEN_LITERAL && first->symbol->text[0] == '"') {
        check_file_name(test, span);
        return (struct test_contents){CONTENTS_FILE, span};
    }
    const struct symbol *index = symbols_intern(test->unit->symbols, "i", 1);
    if (span_has_symbol(span, index) && (kernel_parameter(&test->kernel, index) || test_size_named(test, index)))
        refuse(test, span, "here 'i' is an element's index, which hides the kernel's 'i'; rename that one");
    if (!token_is(first, "random"))
        return (struct test_contents){CONTENTS_EXPRESSION, span};
    bool has_bounds = token_is(first->next, "(") && token_skip(first->next) == span.end &&
                      span_split_expressions(test->unit->arena, token_inside(first->next)).count == 2;
    if (!has_bounds && !span_is_single(span))
        refuse(test, span, "expected 'random' alone or with two bounds, as in random(-1, 1)");
    return (struct test_contents){CONTENTS_RANDOM, has_bounds ? token_inside(first->next) : (struct span){0}};
}

/* Only the kernel reads it, so it is filled once. */
static void add_if_global(struct test *test, struct token *name) {
    const struct declaration *global = name->symbol->globals.count ? name->symbol->globals.items[0] : NULL;
    if (test_array_named(test, name->symbol) || !global || !declaration_is_device_data(global))
        return;
    struct kernel_parameter *parameter = ARENA_NEW(test->unit->arena, struct kernel_parameter);
    *parameter = (struct kernel_parameter){PARAMETER_ARRAY, name, global->specifiers, .is_read_only = true};
    VECTOR_PUSH(test->unit->arena, test->arrays, {.parameter = parameter, .global = global});
}

static void read_array(struct test *test, struct argument argument) {
    add_if_global(test, argument.label.first);
    struct test_array *array = find_array(test, argument.label.first);
    if (!array)
        return;
    if (array->is_listed)
        refuse(test, argument.label, "this array is given twice");
    array->is_listed = true;
    if (!span_is_single(argument.label))
        array->length = token_inside(argument.label.first->next);
    array->contents = read_contents(test, argument.value);
}

static void read_expectation(struct test *test, struct argument argument) {
    struct test_array *array = find_array(test, argument.label.first);
    if (!array)
        return;
    if (array->expected.kind != CONTENTS_DEFAULT)
        refuse(test, argument.label, "this array has an expectation already");
    if (array->parameter->is_read_only)
        refuse(test, argument.label, "this array is const, so it cannot be a result");
    array->expected = read_contents(test, argument.value);
    if (array->expected.kind == CONTENTS_RANDOM)
        refuse(test, argument.value, "a result is an expression of i or a .npy file, and cannot be random");
}

static void check_section(const struct test *test, const struct section *section) {
    const struct test_array *array = find_array(test, section->pointer.first);
    if (array && section->is_scratch && !section->first.first && array->expected.kind != CONTENTS_DEFAULT)
        refuse(test, section->pointer, "scratch is never compared, so this array cannot also have an expectation");
}

static void check_sections(const struct test *test) {
    VECTOR_EACH (section, test->directive->sections) {
        if (!span_is_single(section->pointer))
            refuse(test, section->pointer, "in a test, a section is of one of the kernel's pointers, as in c[0:n]");
        else
            check_section(test, section);
    }
}

static void check_reference(const struct test *test) {
    struct span call = test->directive->reference;
    VECTOR_EACH (array, test->arrays)
        if (!array->parameter->is_read_only && span_has_symbol(call, array->parameter->name->symbol))
            return;
    if (!span_is_empty(call))
        refuse(test, call,
               "the reference must be given an array that the kernel can write, by the kernel's name for it");
}

void test_match_arrays(struct test *test) {
    VECTOR_EACH (parameter, test->kernel.parameters)
        if (parameter->kind == PARAMETER_ARRAY)
            VECTOR_PUSH(test->unit->arena, test->arrays, {.parameter = parameter});
    size_t earlier_errors = test->unit->diagnostics->error_count;
    VECTOR_EACH (argument, test->directive->test.arrays)
        read_array(test, *argument);
    VECTOR_EACH (argument, test->directive->test.expectations)
        read_expectation(test, *argument);
    check_sections(test);
    check_reference(test);
    VECTOR_EACH (array, test->arrays) {
        const struct token *name = array->parameter->name;
        if (span_is_empty(array->length) && !array->global && (test->sizes.count != 1 || test->kernel.dimensions > 1) &&
            test->unit->diagnostics->error_count == earlier_errors)
            test_report_lack(test, name->where,
                             arena_format(test->unit->arena, "the test gives '%s' no length; add array(%s[...])",
                                          name->symbol->text, name->symbol->text));
    }
}
