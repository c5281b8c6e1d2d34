#include "testing/test.h"

#include "analysis/site.h"
#include "testing/proposal.h"

struct test_size *test_size_named(const struct test *test, const struct symbol *name) {
    VECTOR_EACH (size, test->sizes)
        if (size->name->symbol == name)
            return size;
    return NULL;
}

struct test_value *test_value_named(const struct test *test, const struct symbol *name) {
    VECTOR_EACH (value, test->values)
        if (value->name->symbol == name)
            return value;
    return NULL;
}

struct test_array *test_array_named(const struct test *test, const struct symbol *name) {
    VECTOR_EACH (array, test->arrays)
        if (array->parameter->name->symbol == name)
            return array;
    return NULL;
}

const struct argument *test_value_clause(const struct test *test, const struct symbol *name) {
    VECTOR_EACH (argument, test->directive->test.values)
        if (argument->label.first->symbol == name)
            return argument;
    return NULL;
}

bool test_reads_files(const struct test *test) {
    VECTOR_EACH (array, test->arrays)
        if (array->contents.kind == CONTENTS_FILE || array->expected.kind == CONTENTS_FILE)
            return true;
    return false;
}

bool test_has_section_of(const struct test *test, const struct test_array *array) {
    VECTOR_EACH (section, test->directive->sections)
        if (section->pointer.first->symbol == array->parameter->name->symbol)
            return true;
    return false;
}

struct span test_block(const struct test *test) {
    struct span block = test->directive->overrides[GEOMETRY_BLOCK];
    if (span_is_empty(block))
        return test->kernel.most_threads;
    struct token *open = block.first->next;
    bool is_wrapped = token_is(block.first, "dim3") && token_opens(open) && token_skip(open) == block.end;
    return is_wrapped && open->next != open->partner ? token_inside(open) : block;
}

bool span_has_symbol(struct span span, const struct symbol *symbol) {
    SPAN_EACH (token, span)
        if (token->symbol == symbol)
            return true;
    return false;
}

bool test_may_declare(const struct test *test, const struct token *name) {
    const struct kernel_parameter *parameter = kernel_parameter(&test->kernel, name->symbol);
    const char *fault = test_size_named(test, name->symbol) || test_value_named(test, name->symbol) ? "is given twice"
                        : name->symbol->macros.count ? "is a macro, which a test cannot set; param() can vary it"
                        : parameter && parameter->kind == PARAMETER_ARRAY
                            ? "is an array; array() gives its length and contents"
                            : NULL;
    if (fault)
        report_error(test->unit->diagnostics, name->where, "'%s' %s", name->symbol->text, fault);
    return !fault;
}

void test_report_lack(const struct test *test, struct location where, const char *lack) {
    report_error(test->unit->diagnostics, where, "%s; a whole line to start from: %s", lack,
                 proposal_for(test->unit, &test->kernel));
}

static void check_geometry(const struct test *test) {
    const struct span *overrides = test->directive->overrides;
    struct location where = test->directive->test.word->where;
    if (span_is_empty(overrides[GEOMETRY_GRID]) && test->sizes.count != 1)
        test_report_lack(test, where, "this test needs grid(), which has a default only where there is one size");
    else if (span_is_empty(overrides[GEOMETRY_BLOCK]) && test->kernel.dimensions > 1)
        test_report_lack(test, where, "the kernel uses a second dimension, so this test needs block()");
    else if (span_is_empty(overrides[GEOMETRY_SHARED]) && test->kernel.has_dynamic_shared_memory)
        test_report_lack(test, where, "the kernel has an extern __shared__ array, so this test needs shared()");
}

static bool has_directive(struct span span) {
    SPAN_EACH (token, span)
        if (token->kind == TOKEN_DIRECTIVE)
            return true;
    return false;
}

bool test_read(struct unit *unit, const struct directive *directive, struct test *test) {
    static void (*const steps[])(struct test *) = {test_read_sizes, test_match_values, test_match_arrays};
    size_t earlier_errors = unit->diagnostics->error_count;
    *test = (struct test){.unit = unit, .directive = directive};
    kernel_read(unit, statement_kernel(directive->site), &test->kernel);
    for (size_t step = 0; step < sizeof steps / sizeof *steps; step++)
        if (unit->diagnostics->error_count == earlier_errors)
            steps[step](test);
    if (unit->diagnostics->error_count == earlier_errors)
        check_geometry(test);
    if (unit->diagnostics->error_count != earlier_errors)
        return false;
    test_add_awkward_sizes(test);
    test->is_tuned = directive->params.count || has_directive(test->kernel.body);
    return true;
}
