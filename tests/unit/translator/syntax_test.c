/* What the parser makes of C++ that it cannot preprocess. */
#include "group_arena.h"
#include "syntax/scope.h"
#include "unit.h"

/* Null after an error. */
static struct unit *try_to_parse(const char *text) {
    struct diagnostics *diagnostics = ARENA_NEW(arena, struct diagnostics);
    diagnostics->messages.arena = arena;
    struct unit *unit =
        unit_load(arena, diagnostics, source_create(arena, "a.cu", text, strlen(text)), &(struct unit_options){0});
    statement_list statements = {0};
    if (diagnostics->error_count || !structure_parse(unit, &statements))
        return NULL;
    declarations_collect(unit, statements);
    return unit;
}

static struct unit *parse(const char *text) {
    struct unit *unit = try_to_parse(text);
    assert_non_null(unit);
    return unit;
}

/* The last token of that spelling. */
static struct token *last(const struct unit *unit, const char *text) {
    struct token *found = NULL;
    VECTOR_EACH (token, unit->main->tokens)
        found = token_is(token, text) ? token : found;
    assert_non_null(found);
    return found;
}

static const struct declaration *local(const char *text, const char *name) {
    const struct token *use = last(parse(text), name);
    return scope_lookup(use->symbol, use);
}

static const struct scope *around(const struct token *token, enum scope_kind kind) {
    const struct scope *scope = token->scope;
    while (scope && scope->kind != kind)
        scope = scope->parent;
    return scope;
}

static const struct declaration *global(const char *text, const char *name) {
    const struct symbol *symbol = last(parse(text), name)->symbol;
    assert_int_equal(symbol->globals.count, 1);
    return symbol->globals.items[0];
}

/* The text must define a kernel `k` with a parameter `p`, which it uses last. */
static const struct declaration *assert_kernel(const char *text) {
    const struct declaration *kernel = global(text, "k");
    assert_true(kernel->kind == DECLARATION_FUNCTION && kernel->has_body);
    assert_true(span_mentions(kernel->specifiers, "__global__"));
    assert_non_null(local(text, "p"));
    return kernel;
}

/* The last statement of a function with this body. */
static const char *last_statement(const char *before, const char *body) {
    const char *text = arena_format(arena, "%s\nvoid f() {\n%s\n}", before, body);
    const struct statement *function = global(text, "f")->statement;
    statement_list statements = function->groups.items[1]->statements;
    return span_text(arena, statements.items[statements.count - 1]->span);
}

TEST(conditionals_that_exclude_each_other_open_one_bracket) {
    static const char text[] = "%s\n#if defined(MANY) && LEVEL > 1\nstruct first {\n#endif\n"
                               "#if defined MANY && !(LEVEL > 1)\nstruct second {\n#endif\n"
                               "int inside;\n#ifdef MANY\n};\n#endif\nint after;";
    const char *high = arena_format(arena, text, "#define MANY\n#define LEVEL (1 + 1)");
    const char *low = arena_format(arena, text, "#define MANY\n#ifdef OTHER\n#define LEVEL 2\n#endif");
    assert_int_equal(global(high, "first")->members->declarations.count, 1);
    assert_int_equal(global(low, "second")->members->declarations.count, 1);
    assert_null(global(arena_format(arena, text, "#define MANY\n#undef MANY"), "inside")->scope);
    assert_null(global(high, "after")->scope);
}

TEST(the_first_branch_that_opens_a_bracket_stands_for_the_rest) {
    assert_kernel("#if A\n__global__ void k(int *p) {\n#else\n__global__ void k(long *p) {\n#endif\n*p = 1; }");
    assert_kernel("#ifdef A\nnamespace a {\n#endif\n__global__ void k(int *p) { *p = 1; }\n#ifdef A\n}\n#endif");
    assert_kernel("#ifdef NOTES\n1) prose\n#endif\n__global__ void k(int *p) { *p = 1; }");
    assert_null(try_to_parse("#ifdef A\n{\n#endif\nvoid f() {"));
}

TEST(a_function_may_share_its_name_with_a_macro) {
    assert_kernel("__global__ void k(int *p) { *p = 1; }\n#define k(x) k(x)");
    assert_kernel("#ifdef A\n#define k(x)\n#else\n__global__ void k(int *p) { *p = 1; }\n#endif");
    assert_kernel("#define k(x) x\n#undef k\n__global__ void k(int *p) { *p = 1; }");
}

TEST(macros_of_libraries_do_not_hide_a_kernel) {
    assert_kernel("BOUNDS(256)\n__global__ void k(int *p) { *p = 1; }");
    assert_kernel("__global__ void BOUNDS(256) k(int *p) { *p = 1; }");
    assert_kernel("template <int N> requires (N > 0) __global__ void k(int *p) { *p = N; }");
    const char *kernel = "\ntemplate <int N = 1> __global__ void k(int *p) { *p = N; } int next;";
    assert_false(span_is_empty(assert_kernel(arena_format(arena, "BEGIN_SPACE%s", kernel))->template_head));
    assert_false(span_is_empty(assert_kernel(arena_format(arena, "DECLARE(x)%s", kernel))->template_head));
    assert_true(global("void FFT(int n) NO_THROW {}", "FFT")->has_body);
}

TEST(a_macro_may_stand_before_the_name_of_a_class) {
    assert_non_null(global("class EXPORTED matrix : base { void f() {} };", "matrix")->members);
    assert_non_null(global("struct RGB final { int red; };", "RGB")->members);
    assert_int_equal(global("struct point origin{1, 2};", "origin")->kind, DECLARATION_VARIABLE);
}

TEST(a_type_may_share_its_name_with_a_constant) {
    assert_kernel("namespace a { enum { real }; }\ntypedef float real;\n__global__ void k(real *p) { *p = 1; }");
}

TEST(a_pointer_to_a_function_may_have_a_calling_convention) {
    assert_int_equal(global("#define CALL __stdcall\ntypedef int(CALL *call)(int);", "call")->kind, DECLARATION_TYPE);
}

TEST(a_body_is_a_function_where_its_head_is_unusual) {
    static const char *const texts[] = {"#define CASE(a, b) void a##b()\nCASE(one, two) { here; }",
                                        "#define NAME(a) a##1\ntemplate <class T> void NAME(f)(T n) { here; }",
                                        "int main() try { here; } catch (...) {}",
                                        "int main() try {} catch (int) {} catch (...) { here; }"};
    for (size_t index = 0; index < sizeof texts / sizeof *texts; index++)
        assert_non_null(around(last(parse(texts[index]), "here"), SCOPE_FUNCTION));
}

TEST(a_launch_is_a_statement_of_its_own) {
    static const char launch[] = "a::k<1><<<1, 1>>>()";
    static const char *const before[] = {"case 1: default:", "case 1: again:", "START", "TRACE(1)", "UNSEEN"};
    for (size_t index = 0; index < sizeof before / sizeof *before; index++)
        assert_string_equal(last_statement("#define START {", arena_format(arena, "%s\n%s;", before[index], launch)),
                            launch);
    assert_string_equal(last_statement("#define START begin();", "START\nint n = 1;"), "int n = 1");
}

TEST(braces_in_an_expression_do_not_end_it) {
    assert_string_equal(last_statement("", "float2 v = float2{1, 2} * N;"), "float2 v = float2{1, 2} * N");
    assert_string_equal(last_statement("", "return pair{1, 2}[0];"), "return pair{1, 2}[0]");
    assert_string_equal(last_statement("", "{ int n = 1; } *p = 2;"), "*p = 2");
    assert_kernel("S &S::operator=(S s) { return *this; } __global__ void k(int *p) { *p = 1; }");
}

TEST(an_else_is_in_the_scopes_of_its_if) {
    assert_non_null(local("void f() { for (int i = 0;;) if (a) {} else if (b) {} else { use(i); } }", "i"));
    assert_non_null(local("void f() { if (int i = g()) if (b) x; else y; else use(i); }", "i"));
    assert_non_null(local("void f() { for (int i = 0;;) try {} catch (int) {} catch (...) { use(i); } }", "i"));
    assert_null(local("void f() { if (a) for (int i = 0;;) x; else use(i); }", "i"));
    assert_null(local("void f() { for (int i = 0;;) if (a) x; else y; use(i); }", "i"));
}

TEST(a_loop_reaches_to_the_end_of_its_body_and_condition) {
    static const char *const texts[] = {"void f() { for (;;) if (a) here; else b; next; }",
                                        "void f() { do { here; } while (--n); next; }",
                                        "void f() { do here; while (a); next; while (b); }"};
    for (size_t index = 0; index < sizeof texts / sizeof *texts; index++) {
        const struct unit *unit = parse(texts[index]);
        assert_ptr_equal(around(last(unit, "here"), SCOPE_LOOP)->span.end, last(unit, "next"));
    }
}

TEST(lambdas_are_told_from_other_square_brackets) {
    assert_non_null(local("void f() { auto g = [](int n) -> pair<int, int> { return n; }; }", "n"));
    assert_non_null(local("void f() { auto g = [](int n) {}; }", "n"));
    assert_int_equal(parse("[[noreturn]] __device__ void f() {}")->device_lambdas.count, 0);
    assert_null(around(last(parse("int *all = new int[2]{here};"), "here"), SCOPE_FUNCTION));
}

TEST(an_alias_is_the_users_namespace_only_if_its_target_is) {
    assert_true(name_is_foreign(last(parse("namespace cg = library; void f() { cg::sum(); }"), "sum")));
    assert_false(name_is_foreign(last(parse("namespace own {} void f() { namespace o = own; o::sum(); }"), "sum")));
}

TEST(a_large_scope_still_goes_by_position) {
    struct text many = {.arena = arena};
    for (int index = 0; index < 100; index++)
        text_format(&many, "int v%d;", index);
    const struct unit *unit =
        parse(arena_format(arena, "void f() { int n = 1; here; %s int n = 2; end; }", many.bytes));
    const struct symbol *name = last(unit, "n")->symbol;
    assert_string_equal(span_text(arena, scope_lookup(name, last(unit, "here"))->initializer), "1");
    assert_string_equal(span_text(arena, scope_lookup(name, last(unit, "end"))->initializer), "2");
    assert_null(scope_lookup(last(unit, "v50")->symbol, last(unit, "here")));
    assert_non_null(local(arena_format(arena, "struct S { %s void f(); }; void S::f() { v50; }", many.bytes), "v50"));
}

TEST(a_nested_constant_is_found_by_its_own_name_only) {
    const struct unit *unit = parse("void f() { const int a = [] { const int n = 1; return n; }(), n = 2; "
                                    "{ enum { n }; } { int n; } }");
    size_t found = 0;
    SPAN_EACH (token, unit->code)
        found += token_is(token, "n") && nested_constant_at(token) && nested_constant_at(token)->name == token;
    assert_int_equal(found, 3);
    assert_null(nested_constant_at(last(unit, "n")));
}

static bool mentions(const struct unit *unit, const char *name, const char *words) {
    struct token *token = last(unit, name);
    return span_mentions((struct span){token, token->next}, words);
}

TEST(mentions_follow_macros_to_any_depth_and_round_cycles) {
    const struct unit *unit = parse("#define A B\n#define B C F\n#define C A D\n#define D E\n#define E exit\n"
                                    "#define F F other\n#define G C\nA; B; C; F; G;");
    assert_true(mentions(unit, "C", "abort exit") && mentions(unit, "A", "abort exit"));
    assert_true(mentions(unit, "B", "abort exit") && mentions(unit, "G", "abort exit"));
    assert_false(mentions(unit, "F", "abort exit") || mentions(unit, "A", "abort exits"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conditionals_that_exclude_each_other_open_one_bracket),
        cmocka_unit_test(the_first_branch_that_opens_a_bracket_stands_for_the_rest),
        cmocka_unit_test(a_function_may_share_its_name_with_a_macro),
        cmocka_unit_test(macros_of_libraries_do_not_hide_a_kernel),
        cmocka_unit_test(a_macro_may_stand_before_the_name_of_a_class),
        cmocka_unit_test(a_type_may_share_its_name_with_a_constant),
        cmocka_unit_test(a_pointer_to_a_function_may_have_a_calling_convention),
        cmocka_unit_test(a_body_is_a_function_where_its_head_is_unusual),
        cmocka_unit_test(a_launch_is_a_statement_of_its_own),
        cmocka_unit_test(braces_in_an_expression_do_not_end_it),
        cmocka_unit_test(an_else_is_in_the_scopes_of_its_if),
        cmocka_unit_test(a_loop_reaches_to_the_end_of_its_body_and_condition),
        cmocka_unit_test(lambdas_are_told_from_other_square_brackets),
        cmocka_unit_test(an_alias_is_the_users_namespace_only_if_its_target_is),
        cmocka_unit_test(a_large_scope_still_goes_by_position),
        cmocka_unit_test(a_nested_constant_is_found_by_its_own_name_only),
        cmocka_unit_test(mentions_follow_macros_to_any_depth_and_round_cycles),
    };
    return cmocka_run_group_tests_name("syntax", tests, open_arena, close_arena);
}
