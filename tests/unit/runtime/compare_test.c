#include "core/compare.h"
#include "unit.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct tolerance standard = {false, -1, -1};

static size_t differing(enum gputune_type type, const void *expected, const void *actual, size_t size,
                        struct tolerance tolerance) {
    return compare(&(struct expectation){type, expected, size, 0}, actual, tolerance).count;
}

static bool floats_match(float expected, float actual) {
    return !differing(GPUTUNE_FLOAT, &expected, &actual, sizeof actual, standard);
}

TEST(nan_and_infinity_match_only_themselves) {
    assert_true(floats_match(NAN, -NAN) && floats_match(INFINITY, INFINITY));
    assert_false(floats_match(NAN, 1) || floats_match(1, NAN) || floats_match(NAN, INFINITY));
    assert_false(floats_match(INFINITY, -INFINITY) || floats_match(INFINITY, 3e38F) || floats_match(3e38F, INFINITY));
}

TEST(the_sign_of_the_reference_does_not_matter) {
    assert_true(floats_match(-1000, -1000.1F) && floats_match(0, -0.0F));
    assert_false(floats_match(-1000, -1001) || floats_match(-1000, 1000) || floats_match(0, 1e-30F));
}

TEST(one_huge_value_does_not_widen_the_tolerance) {
    float expected[] = {1, 1, 1e30F, 0, 1}, near[] = {1, 1, 1e30F, 9e-5F, 1}, far[] = {1, 1, 1e30F, 2e-4F, 1.01F};
    assert_int_equal(differing(GPUTUNE_FLOAT, expected, near, sizeof near, standard), 0);
    assert_int_equal(differing(GPUTUNE_FLOAT, expected, far, sizeof far, standard), 2);
}

TEST(what_the_launch_leaves_alone_does_not_widen_the_tolerance) {
    float before[] = {1e30F, 1e30F, 1e30F, 1e30F}, expected[] = {7, 1e30F, 1e30F, 1e30F},
          wrong[] = {0, 1e30F, 1e30F, 1e30F};
    assert_int_equal(
        compare(&(struct expectation){GPUTUNE_FLOAT, expected, sizeof expected, before}, wrong, standard).count, 1);
    assert_int_equal(
        compare(&(struct expectation){GPUTUNE_FLOAT, expected, sizeof expected, expected}, wrong, standard).count, 1);
}

TEST(each_type_has_its_default) {
    uint16_t half_one = 0x3c00, bfloat_one = 0x3f80;
    assert_int_equal(differing(GPUTUNE_DOUBLE, &(double){1}, &(double){1 + 1e-10}, 8, standard), 0);
    assert_int_equal(differing(GPUTUNE_DOUBLE, &(double){1}, &(double){1 + 1e-9}, 8, standard), 1);
    assert_int_equal(differing(GPUTUNE_HALF, &half_one, &(uint16_t){half_one + 30}, 2, standard), 0);
    assert_int_equal(differing(GPUTUNE_HALF, &half_one, &(uint16_t){half_one + 50}, 2, standard), 1);
    assert_int_equal(differing(GPUTUNE_BFLOAT16, &bfloat_one, &(uint16_t){bfloat_one + 4}, 2, standard), 0);
    assert_int_equal(differing(GPUTUNE_BFLOAT16, &bfloat_one, &(uint16_t){bfloat_one + 6}, 2, standard), 1);
    assert_int_equal(differing(GPUTUNE_INT32, &(int){1000000}, &(int){1000001}, 4, (struct tolerance){false, 5, 1}), 1);
}

TEST(given_tolerances_replace_the_defaults) {
    float expected = 10, actual = 10.5F;
    assert_int_equal(differing(GPUTUNE_FLOAT, &expected, &actual, 4, (struct tolerance){false, 0.5, 0}), 0);
    assert_int_equal(differing(GPUTUNE_FLOAT, &expected, &actual, 4, (struct tolerance){false, 0.1, 0.03}), 1);
    assert_int_equal(
        differing(GPUTUNE_FLOAT, &expected, &(float){nextafterf(10, 11)}, 4, (struct tolerance){true, -1, -1}), 1);
}

TEST(a_broken_last_element_is_compared_too) {
    assert_int_equal(differing(GPUTUNE_FLOAT, "abcdef", "abcdeX", 6, standard), 1);
}

TEST(the_first_difference_is_described) {
    int expected[2000] = {0}, actual[2000] = {[1500] = -7, [1999] = 1};
    struct difference found =
        compare(&(struct expectation){GPUTUNE_INT32, expected, sizeof expected, 0}, actual, standard);
    assert_string_equal(difference_describe(&found, GPUTUNE_INT32, "c", 40).text,
                        "c[1510] is -7, not 0; 2 of 2000 elements differ");
}

static int ascending(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

TEST(the_median_is_that_of_a_sorted_copy) {
    uint64_t seed = 1;
    for (int round = 0; round < 400; round++) {
        enum gputune_type type = GPUTUNE_HALF + round % 4;
        unsigned char bytes[8 * 50];
        double magnitudes[50];
        size_t count = random_below(&seed, 50), kept = 0;
        for (size_t index = 0; index < sizeof bytes; index++)
            bytes[index] = round % 3 ? random_below(&seed, 256) : 255 * random_below(&seed, 2);
        for (size_t index = 0; index < count; index++) {
            magnitudes[kept] = fabs(element_real(type, element_bits(type, bytes, index)));
            kept += isfinite(magnitudes[kept]) && magnitudes[kept] != 0;
        }
        qsort(magnitudes, kept, sizeof *magnitudes, ascending);
        assert_true(median_magnitude(type, bytes, count, NULL) == (kept ? magnitudes[(kept - 1) / 2] : 0));
    }
}

RUN_TESTS("compare", cmocka_unit_test(nan_and_infinity_match_only_themselves),
          cmocka_unit_test(the_sign_of_the_reference_does_not_matter),
          cmocka_unit_test(one_huge_value_does_not_widen_the_tolerance),
          cmocka_unit_test(what_the_launch_leaves_alone_does_not_widen_the_tolerance),
          cmocka_unit_test(each_type_has_its_default), cmocka_unit_test(given_tolerances_replace_the_defaults),
          cmocka_unit_test(a_broken_last_element_is_compared_too), cmocka_unit_test(the_first_difference_is_described),
          cmocka_unit_test(the_median_is_that_of_a_sorted_copy))
