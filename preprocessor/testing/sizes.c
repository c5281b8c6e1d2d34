/* The sizes of a test: those that it lists, which go together by position, and the awkward ones that are added. */
#include "analysis/constant.h"
#include "analysis/range.h"
#include "testing/test.h"
#include <limits.h>

enum { MOST_LISTED = 64, USUAL_SIZE = 1 << 20, LARGEST_BLOCK = 1024, LARGEST_PRODUCT = 1 << 22 };

static long long largest_of(const struct kernel_parameter *parameter) {
    if (!parameter || span_find(parameter->type, "long"))
        return LLONG_MAX;
    bool is_unsigned = span_find(parameter->type, "unsigned uint16_t uint32_t");
    if (span_find(parameter->type, "short int16_t uint16_t"))
        return is_unsigned ? USHRT_MAX : SHRT_MAX;
    return is_unsigned ? UINT_MAX : span_find(parameter->type, "int int32_t") ? INT_MAX : LLONG_MAX;
}

static bool add_listed(struct test *test, struct test_size *size, long long number, struct span where) {
    const char *fault = NULL;
    if (number < 1)
        fault = "a size is 1 or more";
    else if (number > largest_of(size->parameter))
        fault = "this size does not fit in the kernel's parameter";
    else if (size->values.count == MOST_LISTED)
        fault = "a test lists at most 64 sizes; use a step, as in 'by 1000' or 'by *4'";
    if (fault)
        report_error(test->unit->diagnostics, span_location(where), "%s", fault);
    else
        VECTOR_PUSH(test->unit->arena, size->values, number);
    return !fault;
}

static bool add_argument(struct test *test, struct test_size *size, struct argument argument) {
    if (span_is_empty(argument.last)) {
        struct constant value = constant_evaluate(argument.value, (binding_list){0});
        if (!value.is_known)
            report_error(test->unit->diagnostics, span_location(argument.value),
                         "a size is an integer, made of numbers, macros and constants, as in 1000000 or 1 << 20");
        return value.is_known && add_listed(test, size, value.number, argument.value);
    }
    struct range range;
    if (!range_read(test->unit, argument, &range))
        return false;
    for (long long number; range_take(&range, &number);)
        if (!add_listed(test, size, number, range.whole))
            return false;
    return true;
}

static bool is_param(const struct test *test, const struct symbol *name) {
    VECTOR_EACH (param, test->directive->params)
        if (param->name->symbol == name)
            return true;
    return false;
}

static void read_size(struct test *test, const struct param_clause *clause) {
    struct test_size size = {.name = clause->name, .parameter = kernel_parameter(&test->kernel, clause->name->symbol)};
    if (!test_may_declare(test, clause->name))
        return;
    if (is_param(test, size.name->symbol) || (size.parameter && parameter_is_of_template(size.parameter))) {
        report_error(test->unit->diagnostics, size.name->where,
                     "a size cannot also be a param or a template's parameter; value() sets those");
        return;
    }
    VECTOR_EACH (argument, clause->values)
        if (!add_argument(test, &size, *argument))
            return;
    if (size.values.count > 1 && test->listed_count > 1 && size.values.count != test->listed_count)
        report_error(test->unit->diagnostics, size.name->where,
                     "sizes go together by position, so '%s' needs %zu values, or one for all", size.name->symbol->text,
                     test->listed_count);
    if (size.values.count > test->listed_count)
        test->listed_count = size.values.count;
    VECTOR_PUSH(test->unit->arena, test->sizes, size);
}

static bool is_left_open(const struct test *test, const struct kernel_parameter *parameter) {
    const struct symbol *name = parameter->name->symbol;
    return span_is_empty(parameter->default_value) && !test_value_clause(test, name) && !is_param(test, name);
}

/* A kernel's only integer that nothing sets must be its size. */
static void assume_size(struct test *test) {
    struct test_size size = {0};
    VECTOR_EACH (parameter, test->kernel.parameters) {
        if (parameter->kind != PARAMETER_INTEGER || !is_left_open(test, parameter))
            continue;
        if (size.name)
            return;
        size = (struct test_size){.name = parameter->name, .parameter = parameter};
    }
    if (!size.name || test->kernel.dimensions > 1 || parameter_is_narrow(size.parameter))
        return;
    VECTOR_PUSH(test->unit->arena, size.values, USUAL_SIZE);
    VECTOR_PUSH(test->unit->arena, test->sizes, size);
}

void test_read_sizes(struct test *test) {
    test->listed_count = 1;
    VECTOR_EACH (clause, test->directive->test.sizes)
        read_size(test, clause);
    if (!test->directive->test.sizes.count)
        assume_size(test);
    VECTOR_EACH (size, test->sizes)
        while (size->values.count < test->listed_count)
            VECTOR_PUSH(test->unit->arena, size->values, size->values.items[0]);
    test->case_count = test->listed_count;
}

/* The longest side of the block as written. One that depends on the sizes counts as the usual block. */
static long long block_side(const struct test *test) {
    struct arena *arena = test->unit->arena;
    binding_list bindings = {0};
    VECTOR_EACH (size, test->sizes)
        VECTOR_PUSH(arena, bindings, {.symbol = size->name->symbol});
    VECTOR_EACH (value, test->values)
        VECTOR_PUSH(arena, bindings, {value->name->symbol, constant_evaluate(value->value, bindings)});
    long long longest = 0;
    span_list sides = span_split_expressions(arena, test_block(test));
    VECTOR_EACH (side, sides) {
        struct constant length = constant_evaluate(*side, bindings);
        if (length.is_known && length.number > longest && length.number <= LARGEST_BLOCK)
            longest = length.number;
    }
    return longest ? longest : USUAL_BLOCK;
}

static bool last_case_repeats(const struct test *test) {
    for (size_t earlier = 0; earlier < test->case_count; earlier++) {
        bool is_same = true;
        VECTOR_EACH (size, test->sizes)
            is_same &= size->values.items[earlier] == size->values.items[test->case_count];
        if (is_same)
            return true;
    }
    return false;
}

/* Each size is `step` more than the one before, which shows rows and columns that are mixed up; but the last is `last`,
 * unless that is 0. An array may be as long as their product, so returns false and adds nothing if that is large. */
static bool add_case(struct test *test, long long first, long long step, long long last) {
    double product = 1;
    VECTOR_EACH (size, test->sizes) {
        size_t index = (size_t)(size - test->sizes.items);
        long long value = last && index + 1 == test->sizes.count ? last : first + step * (long long)index;
        size->values.count = test->case_count;
        VECTOR_PUSH(test->unit->arena, size->values, value);
        product *= (double)value;
    }
    test->case_count += product <= LARGEST_PRODUCT && !last_case_repeats(test);
    return product <= LARGEST_PRODUCT;
}

void test_add_awkward_sizes(struct test *test) {
    if (test_reads_files(test))
        return;
    long long side = block_side(test);
    add_case(test, 1, 0, 0);
    if (!add_case(test, 77, 22, 0))
        add_case(test, 3, 2, 0);
    if (!add_case(test, side + 1, side, 0))
        add_case(test, 2, 1, side + 1);
}
