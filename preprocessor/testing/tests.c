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

bool tests_have_tuning(test_list tests) {
    VECTOR_EACH (test, tests)
        if (test->is_tuned)
            return true;
    return false;
}

const struct declaration *unit_main(const struct unit *unit) {
    VECTOR_EACH (global, unit->globals)
        if ((*global)->kind == DECLARATION_FUNCTION && (*global)->has_body && token_is((*global)->name, "main"))
            return *global;
    return NULL;
}

static void propose_test(struct unit *unit, const struct declaration *declaration) {
    struct kernel kernel;
    if (kernel_read(unit, declaration, &kernel))
        report_error(unit->diagnostics, declaration->name->where,
                     "kernel '%s' has no test; put this line above it, and adjust it: %s", kernel.name,
                     proposal_for(unit, &kernel));
}

/* A test may stand above the kernel's prototype. */
static bool is_tested(test_list tests, const struct declaration *definition) {
    const struct test *test = test_of(tests, definition->name->symbol->text);
    return test && (test->kernel.declaration == definition || !test->kernel.declaration->has_body);
}

test_list tests_choose(struct unit *unit, test_list tests, const char *kernel) {
    test_list chosen = {0};
    VECTOR_EACH (test, tests)
        if (!kernel || string_equal(test->kernel.name, kernel))
            VECTOR_PUSH(unit->arena, chosen, *test);
    if (kernel ? chosen.count : unit_main(unit) != NULL)
        return chosen;
    VECTOR_EACH (global, unit->globals) {
        const struct token *name = (*global)->name;
        if (declaration_is_kernel(*global) && (*global)->has_body && name->where.source == unit->main->source &&
            !token_is(name->next, "<") && (!kernel || token_is(name, kernel)) && !is_tested(tests, *global))
            propose_test(unit, *global);
    }
    return chosen;
}
