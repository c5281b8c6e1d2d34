#include "analysis/analyse.h"
#include "emit/emit.h"
#include "group_arena.h"
#include "unit.h"
#include <string.h>

static const char program[] = "#define TILE 16\n"
                              "constexpr int base = 8;\n"
                              "__constant__ int table[2] = {1, 2};\n"
                              "__device__ int helper() { return TILE * table[1]; }\n"
                              "__device__ int unrelated() { return 5; }\n"
                              "__global__ void fill(int *out) { *out = helper(); }\n"
                              "void fill_cpu(int *out) { *out = 32; }\n"
                              "void run(int *out, int n) {\n"
                              "    int blocks = (n + TILE - 1) / TILE;\n"
                              "#pragma gputune param(TILE: 8, 32) reference(fill_cpu(out))\n"
                              "    fill<<<blocks, TILE>>>(out);\n"
                              "}\n";

static const char *edited(const char *old_text, const char *new_text) {
    const char *at = strstr(program, old_text);
    assert_non_null(at);
    return arena_format(arena, "%.*s%s%s", (int)(at - program), program, new_text, at + strlen(old_text));
}

/* There is a plan or an error, never both. */
static struct plan *plan_of(const char *text) {
    struct diagnostics diagnostics = {.messages = {.arena = arena}};
    struct unit *unit = unit_load(arena, &diagnostics, source_create(arena, "a.cu", text, strlen(text)),
                                  &(struct unit_options){.definitions = ""});
    struct plan *plan =
        unit->directive_count
            ? analyse(unit, &(struct analysis_terms){.flags = "", .most_compiled_in = USUAL_MOST_COMPILED_IN})
            : NULL;
    assert_true(!unit->directive_count || !plan == (diagnostics.error_count > 0));
    return plan;
}

static const struct plan_site *site_of(const char *text) {
    struct plan *plan = plan_of(text);
    assert_non_null(plan);
    return plan->sites.items;
}

static const char *values_of(const char *list) {
    struct text text = {.arena = arena};
    const struct plan_param *param = site_of(edited("8, 32", list))->params.items;
    VECTOR_EACH (value, param->values)
        text_format(&text, "%lld ", value->number);
    return text_string(&text);
}

TEST(values_and_ranges) {
    assert_string_equal(values_of("1..4"), "1 2 3 4 ");
    assert_string_equal(values_of("32..100 by 32, 7"), "32 64 96 7 ");
    assert_string_equal(values_of("base..base * 8 by *2"), "8 16 32 64 ");
    assert_string_equal(values_of("0x10, 1 << 2, (3 > 2 ? 5 : 6)"), "16 4 5 ");
}

TEST(a_requirement_on_params_alone_spares_compiling) {
    const struct plan_site *site = site_of(edited("reference", "require(TILE < 2 * base) reference"));
    assert_true(combination_is_built(&site->combinations.items[0]));
    assert_string_equal(site->combinations.items[1].failed_requirement, "TILE < 2 * base");
}

static bool keeps_code_key(const char *old_text, const char *new_text) {
    return string_equal(site_of(program)->code_key, site_of(edited(old_text, new_text))->code_key);
}

static bool keeps_reference_key(const char *old_text, const char *new_text) {
    return string_equal(site_of(program)->reference.key, site_of(edited(old_text, new_text))->reference.key);
}

TEST(keys_follow_the_code_that_is_reached) {
    assert_true(keeps_code_key("return 5", "return 6") && keeps_code_key("8, 32", "8, 32, 64"));
    assert_true(keeps_code_key("*out = helper();", "/* note */\r\n*out =\thelper();") &&
                keeps_code_key("= 32", "= 33"));
    assert_false(keeps_code_key("{1, 2}", "{1, 3}") || keeps_code_key("TILE * ", "TILE + ") ||
                 keeps_code_key("- 1", "- 2"));
    assert_true(keeps_reference_key("TILE * ", "TILE + ") && keeps_reference_key("8, 32", "8"));
    assert_false(keeps_reference_key("= 32", "= 33"));
}

/* No name leads from these kernels to the class. Only the second names the variable. */
static const struct plan *plan_with_functor(const char *operation) {
    return plan_of(arena_format(arena,
                                "__device__ int bias;\n"
                                "struct shift { __device__ int apply(int x) { return x %s bias; } };\n"
                                "template <class F> __global__ void first(F f, int *p) { *p = f.apply(1); }\n"
                                "template <class F> __global__ void second(F f, int *p) { *p = f.apply(bias); }\n"
                                "template <class F> void run(F f, int *p, int n) {\n"
                                "#pragma gputune param(n: 1, 2)\nfirst<<<1, n>>>(f, p);\n"
                                "#pragma gputune param(n: 1, 2)\nsecond<<<1, n>>>(f, p);\n}\n",
                                operation));
}

TEST(each_template_site_counts_the_classes_and_their_device_data) {
    const struct plan *adding = plan_with_functor("+"), *subtracting = plan_with_functor("-");
    for (size_t index = 0; index < 2; index++) {
        const struct plan_site *site = &adding->sites.items[index];
        assert_string_not_equal(site->code_key, subtracting->sites.items[index].code_key);
        assert_int_equal(site->globals.count, 1);
        assert_string_equal(site->globals.items[0].name, "bias");
    }
}

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static const char *translate(const struct plan *plan) {
    return text_string(
        &emit_translation(arena, plan, &(struct emit_options){.prefix = "/prefix", .folder = "/work", .directory = "/"})
             .items[0]
             .text);
}

TEST(only_dependent_code_is_cloned_and_no_data) {
    const char *translated = translate(plan_of(program));
    assert_int_equal(occurrences(translated, "int helper"), 3);
    assert_int_equal(occurrences(translated, "int unrelated"), 1);
    assert_int_equal(occurrences(translated, "__constant__"), 1);
}

/* The sanitizers judge most of this one. */
TEST(damaged_source_gives_a_plan_or_an_error) {
    static const char *const pieces[] = {"(",  ")", "{", "}",  "<",    ">>>", "\n#if A\n", "\n#endif\n", "\\\n", "\"",
                                         "/*", ",", ":", "..", "TILE", ";",   "template",  "::",         "\xff", "="};
    uint64_t seed = 4;
    size_t plans = 0, rounds = 3000;
    for (size_t round = 0; round < rounds; round++) {
        const char *text = program;
        for (size_t edit = 0; edit <= round % 3; edit++) {
            size_t at = random_below(&seed, strlen(text) - 8), dropped = random_below(&seed, 8);
            text = arena_format(arena, "%.*s%s%s", (int)at, text,
                                pieces[random_below(&seed, sizeof pieces / sizeof *pieces)], text + at + dropped);
        }
        const struct plan *plan = plan_of(text);
        plans += plan && *translate(plan);
    }
    assert_in_range(plans, 100, rounds - 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_and_ranges),
                                       cmocka_unit_test(a_requirement_on_params_alone_spares_compiling),
                                       cmocka_unit_test(keys_follow_the_code_that_is_reached),
                                       cmocka_unit_test(each_template_site_counts_the_classes_and_their_device_data),
                                       cmocka_unit_test(only_dependent_code_is_cloned_and_no_data),
                                       cmocka_unit_test(damaged_source_gives_a_plan_or_an_error)};
    return cmocka_run_group_tests_name("translate", tests, open_arena, close_arena);
}
