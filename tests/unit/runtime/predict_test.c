/* A site's model, on lessons that follow laws which the tests choose. */
#include "predict/evaluation.h"
#include "predict/predictor.h"
#include "predict/transfer.h"
#include "search/random.h"
#include "unit.h"
#include <math.h>

enum { SIDE = 12 };

static const struct hardware fast = {"fast", {100, 2048, 32, 65536, 200000}, 90, 2, 2e9, 4e12, 40e6};

static struct space square_space(unsigned side) {
    static struct gputune_value values[SIDE], original[2];
    static struct gputune_param params[2];
    for (int at = 0; at < SIDE; at++)
        values[at] = (struct gputune_value){GPUTUNE_NUMBER, at + 1, NULL};
    params[0] = (struct gputune_param){"x", values, side, 0};
    params[1] = (struct gputune_param){"y", values, side, 0};
    return (struct space){params, 2, original};
}

static struct situation at_size(double size) {
    struct situation situation = {.hardware = fast};
    situation_add_size(&situation, "n", size);
    return situation;
}

static struct lesson *add_lesson(lesson_list *lessons, double size) {
    struct lesson *lesson = LIST_ADD(*lessons);
    assert_non_null(lesson);
    *lesson = (struct lesson){.situation = at_size(size), .is_complete = true};
    return lesson;
}

TEST(kriging_agrees_with_the_formula_for_two_places) {
    struct kriging kriging = {2, {1, 3}, {{2}, {1, 2}, {1, 0.5, 2}}};
    struct kriged kriged = krige(&kriging);
    assert_float_equal(kriged.mean, 0.5, 1e-6);
    assert_float_equal(kriged.variance, 1.5, 1e-6);
    assert_float_equal(kriged.misfit, 14.0 / 3, 1e-6);
    assert_float_equal(kriged.log_determinant, log(3), 1e-6);
}

/* A launch's floor and then a power law, with a best point that drifts with the size. */
static void add_drifting_lessons(lesson_list *lessons, uint64_t *random) {
    double power = 1 + 2 * random_fraction(random), drift = 3 * random_fraction(random);
    for (int step = 0; step < 12; step++) {
        double size = 100 * pow(1.6, step + 0.5 * random_fraction(random));
        struct lesson *lesson = add_lesson(lessons, size);
        for (size_t point = 0; point < 16; point++) {
            double gap = hypot((double)(point >> 2) - drift * step / 11, (double)(point & 3) - 1);
            double time_us = (3 + pow(size / 300, power)) * (1 + 0.1 * gap * gap) * exp(0.02 * random_normal(random));
            assert_true(lesson_add(lesson, (struct sample){point, STATUS_OK, time_us, {{0}}}));
        }
    }
}

TEST(left_out_sizes_beat_the_nearest_and_intervals_hold) {
    struct space space = square_space(4);
    struct evaluation evaluation = {0};
    for (uint64_t seed = 0; seed < 10; seed++) {
        uint64_t random = seed;
        lesson_list lessons = {0};
        add_drifting_lessons(&lessons, &random);
        assert_true(evaluation_add(&evaluation, &space, &lessons, LEFT_OUT_SIZE, NULL));
        lessons_destroy(&lessons);
    }
    assert_int_equal(evaluation.model.choices, 120);
    assert_true(tally_median_error(&evaluation.model) < 0.05 && tally_median_error(&evaluation.nearest) > 0.3);
    assert_true(tally_loss(&evaluation.model) < 0.02);
    assert_in_range(100 * evaluation.held / evaluation.model.errors.count, 85, 99);
    evaluation_destroy(&evaluation);
}

/* Whether a variant spills has no pattern in the params. The near lesson has not tried every third point, and only the
 * far one has compiled those. */
static double slowdown_of_untried_spills(bool has_traits) {
    struct space space = square_space(SIDE);
    struct situation asked = at_size(1000);
    lesson_list lessons = {0};
    double sums[2] = {0}, counts[2] = {0};
    add_lesson(&lessons, 1000);
    add_lesson(&lessons, 1e9);
    for (size_t point = 0; point < space_size(&space); point++) {
        bool spills = random_scramble(point) & 1;
        struct sample sample = {point, point % 3 ? STATUS_OK : STATUS_WRONG, spills ? 300 : 100, {{0}}};
        sample.traits.of[TRAIT_THREADS] = has_traits ? 128 : 0;
        sample.traits.of[TRAIT_LOCAL_BYTES] = spills ? 256 : 0;
        assert_true(lesson_add(&lessons.items[point % 3 == 0], sample));
    }
    struct predictor *predictor = predictor_create(&space, &lessons, &asked);
    for (size_t point = 0; point < space_size(&space); point += 3) {
        sums[random_scramble(point) & 1] += predictor_slowdown(predictor, point).mean;
        counts[random_scramble(point) & 1]++;
    }
    predictor_destroy(predictor);
    lessons_destroy(&lessons);
    return sums[1] / counts[1] - sums[0] / counts[0];
}

TEST(compiled_code_tells_what_the_params_cannot) {
    assert_true(slowdown_of_untried_spills(true) > 0.8 * log(3));
    assert_true(fabs(slowdown_of_untried_spills(false)) < 0.3);
}

static double ratio_on(struct hardware other, double bytes, struct traits traits) {
    struct situation from = {.hardware = fast};
    situation_add_size(&from, SIZE_BYTES, bytes);
    other.name[0] = 'F';
    return transfer_time_us(&(struct sample){0, STATUS_OK, 1000, traits}, &from, &other) / 1000;
}

TEST(a_time_scales_with_the_unit_that_limits_it) {
    struct traits singles = {{[TRAIT_BLOCKS] = 1e5F, [TRAIT_THREADS] = 256, [TRAIT_INSTRUCTIONS] = 100}};
    struct traits doubles = singles, one_block = singles, loads = singles;
    struct hardware narrow = fast, small = fast, gaming = fast;
    doubles.of[TRAIT_DOUBLES] = loads.of[TRAIT_LOADS] = 50;
    one_block.of[TRAIT_BLOCKS] = 1;
    narrow.bytes_per_s /= 2;
    small.capacity.multiprocessors /= 2;
    gaming.double_cost = 64;
    assert_float_equal(ratio_on(narrow, 3.6e9, singles), 2, 0.02);
    assert_float_equal(ratio_on(narrow, 1e6, singles), 1, 0.02);
    assert_float_equal(ratio_on(small, 3.6e9, singles), 1, 0.02);
    assert_float_equal(ratio_on(small, 1e6, singles), 2, 0.02);
    assert_float_equal(ratio_on(small, 1e6, one_block), 1, 0.02);
    assert_float_equal(ratio_on(gaming, 1e6, singles), 1, 0.02);
    assert_true(ratio_on(gaming, 1e6, doubles) > 20);
    /* Allocations too large to have been read in that time. */
    assert_true(ratio_on(narrow, 1e11, loads) > 1.8 && ratio_on(narrow, 1e11, singles) < 1.02);
}

TEST(any_sizes_and_times_give_a_finite_interval) {
    static const double sizes[] = {0, -1, 1, 1, 1e3, 1.8e19, -9e18};
    struct space space = square_space(SIDE);
    for (uint64_t round = 0, random = 1; round < 60; round++) {
        struct situation asked = at_size(sizes[random_index(&random, COUNT_OF(sizes))]);
        lesson_list lessons = {0};
        for (size_t count = 1 + random_index(&random, 40); count--;) {
            struct lesson *lesson = add_lesson(&lessons, sizes[random_index(&random, COUNT_OF(sizes))]);
            lesson->situation.hardware = random_index(&random, 2) ? fast : (struct hardware){.name = "unknown"};
            for (size_t point = random_index(&random, 3); point < 6; point++)
                lesson_add(lesson, (struct sample){point, STATUS_OK, pow(10, 7 * random_fraction(&random)), {{0}}});
        }
        struct predictor *predictor = predictor_create(&space, &lessons, &asked);
        struct foresight foresight = predictor_foresee(predictor, random_index(&random, 12));
        assert_true(0 < foresight.lowest_us && foresight.lowest_us <= foresight.time_us);
        assert_true(foresight.time_us <= foresight.highest_us && isfinite(foresight.highest_us));
        predictor_destroy(predictor);
        lessons_destroy(&lessons);
    }
}

RUN_TESTS("predict", cmocka_unit_test(kriging_agrees_with_the_formula_for_two_places),
          cmocka_unit_test(left_out_sizes_beat_the_nearest_and_intervals_hold),
          cmocka_unit_test(compiled_code_tells_what_the_params_cannot),
          cmocka_unit_test(a_time_scales_with_the_unit_that_limits_it),
          cmocka_unit_test(any_sizes_and_times_give_a_finite_interval))
