#include "testing/tests.h"

#include "analysis/site.h"
#include "testing/proposal.h"

static const struct test *test_of(test_list tests, const char *kernel) {
    VECTOR_EACH (test, tests)
        if (string_equal(test->kernel.name, kernel))
            return test;
    return NULL;
}

test_list tests_read(struct unit *unit) {
    test_list tests = {0};
    VECTOR_EACH (directive, unit->tests) {
        struct test test;
        if (directive_location(*directive).source != unit->main->source || !test_read(unit, *directive, &test))
            continue;
        if (test_of(tests, test.kernel.name))
            report_error(unit->diagnostics, (*directive)->test.word->where,
                         "a kernel named '%s' has a test already; rename one of them", test.kernel.name);
        VECTOR_PUSH(unit->arena, tests, test);
    }
    return tests;
}

bool unit_has_main(const struct unit *unit) {
    VECTOR_EACH (global, unit->globals)
        if ((*global)->kind == DECLARATION_FUNCTION && token_is((*global)->name, "main"))
            return true;
    return false;
}

static void propose_test(struct unit *unit, const struct declaration *declaration) {
    struct kernel kernel;
    if (kernel_read(unit, declaration, &kernel))
        report_error(unit->diagnostics, declaration->name->where,
                     "kernel '%s' has no test; put this line above it, and adjust it: %s", kernel.name,
                     proposal_for(unit, &kernel));
}

test_list tests_choose(struct unit *unit, test_list tests, const char *kernel) {
    test_list chosen = {0};
    VECTOR_EACH (test, tests)
        if (!kernel || string_equal(test->kernel.name, kernel))
            VECTOR_PUSH(unit->arena, chosen, *test);
    if (!kernel && unit_has_main(unit))
        return chosen;
    VECTOR_EACH (global, unit->globals) {
        const char *name = (*global)->name->symbol->text;
        if (declaration_is_kernel(*global) && (*global)->has_body &&
            (*global)->name->where.source == unit->main->source && !token_is((*global)->name->next, "<") &&
            (!kernel || string_equal(name, kernel)) && !test_of(tests, name))
            propose_test(unit, *global);
    }
    return chosen;
}
