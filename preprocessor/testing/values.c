/* Gives each parameter that is neither an array nor a size its value, and each new param the one that it has as
 * written. */
#include "testing/test.h"

static void add_value(struct test *test, struct token *name, struct span value, bool is_param) {
    const struct kernel_parameter *parameter = kernel_parameter(&test->kernel, name->symbol);
    VECTOR_PUSH(test->unit->arena, test->values,
                {name, parameter, value, is_param, parameter && parameter_is_of_template(parameter)});
}

static bool is_in_geometry(const struct test *test, const struct symbol *name) {
    for (enum geometry part = 0; part < GEOMETRY_COUNT; part++)
        if (span_has_symbol(test->directive->overrides[part], name))
            return true;
    return false;
}

static bool kernel_declares(const struct test *test, const struct symbol *name) {
    SPAN_EACH (token, test->kernel.body)
        if (token->symbol == name && nested_constant_at(token))
            return true;
    return false;
}

static bool is_undeclared_in_kernel(const struct test *test, const struct symbol *name) {
    SPAN_EACH (token, test->kernel.body)
        if (token->symbol == name && !name_is_foreign(token) && !scope_lookup(name, token))
            return true;
    return false;
}

/* The source gives a macro or a constant its value. Any other param starts from its default, or its first value. */
static void add_param(struct test *test, const struct param_clause *param) {
    const struct symbol *symbol = param->name->symbol;
    const struct kernel_parameter *parameter = kernel_parameter(&test->kernel, symbol);
    const struct argument *given = test_value_clause(test, symbol);
    bool is_nested = !parameter && kernel_declares(test, symbol);
    bool is_new = !(parameter || is_nested || symbol->macros.count || symbol->globals.count || symbol->is_in_condition);
    if (parameter && (parameter->kind == PARAMETER_ARRAY || parameter->kind == PARAMETER_TEMPLATE_TYPE))
        report_error(test->unit->diagnostics, param->name->where,
                     "a param cannot vary an array or a template's type, since all variants get the same data");
    else if (is_nested && is_in_geometry(test, symbol))
        report_error(test->unit->diagnostics, param->name->where,
                     "the launch needs '%s', which is declared inside the kernel; move it above the kernel",
                     symbol->text);
    else if (parameter && !given && !span_is_empty(parameter->default_value))
        add_value(test, param->name, parameter->default_value, true);
    else if (is_new && is_undeclared_in_kernel(test, symbol))
        report_error(test->unit->diagnostics, param->name->where,
                     "the kernel uses '%s', which nothing defines; add '#define %s %s' above it", symbol->text,
                     symbol->text, span_text(test->unit->arena, param->values.items[0].value));
    else if (parameter || is_new)
        add_value(test, param->name, given ? given->value : param->values.items[0].value, true);
}

static void add_given(struct test *test, const struct argument *argument) {
    struct token *name = argument->label.first;
    const struct test_value *earlier = test_value_named(test, name->symbol);
    if (!(earlier && earlier->value.first == argument->value.first) && test_may_declare(test, name))
        add_value(test, name, argument->value, false);
}

static bool is_set(const struct test *test, const struct kernel_parameter *parameter) {
    return parameter->kind == PARAMETER_ARRAY || test_size_named(test, parameter->name->symbol) ||
           test_value_named(test, parameter->name->symbol) || test_value_clause(test, parameter->name->symbol);
}

static void report_unset(const struct test *test, const struct kernel_parameter *parameter) {
    const char *name = parameter->name->symbol->text;
    test_report_lack(test, parameter->name->where,
                     arena_format(test->unit->arena, "the test gives '%s' no value; add %s(%s: ...)", name,
                                  parameter->kind == PARAMETER_INTEGER ? "size() or value" : "value", name));
}

/* What a template's argument is computed from must be a constant too. */
static void spread_constancy(struct test *test) {
    for (size_t user = test->values.count; user--;)
        for (size_t used = 0; test->values.items[user].is_constant && used < user; used++)
            test->values.items[used].is_constant |=
                span_has_symbol(test->values.items[user].value, test->values.items[used].name->symbol);
}

void test_match_values(struct test *test) {
    size_t earlier_errors = test->unit->diagnostics->error_count;
    VECTOR_EACH (param, test->directive->params)
        add_param(test, param);
    if (test->unit->diagnostics->error_count != earlier_errors)
        return;
    VECTOR_EACH (parameter, test->kernel.parameters) {
        if (is_set(test, parameter))
            continue;
        if (span_is_empty(parameter->default_value))
            return report_unset(test, parameter);
        add_value(test, parameter->name, parameter->default_value, false);
    }
    VECTOR_EACH (argument, test->directive->test.values)
        add_given(test, argument);
    spread_constancy(test);
}
