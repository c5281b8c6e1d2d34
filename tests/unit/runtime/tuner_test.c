/* The tuner and the store, against a runner whose times and faults the test chooses. */
#include "example_space.h"
#include "tuner/tuner.h"
#include "unit.h"
#include <math.h>

enum { POINTS = 12 };

struct script {
    struct runner runner;
    double times_us[POINTS], original_us, noise;
    unsigned fails_from_check[POINTS], checks[POINTS]; /* the first is zero for a variant that is always right */
    size_t samples, checks_until_obstacle, starts;
    uint64_t seed;
};

static struct candidate examine(struct runner *runner, size_t point) {
    (void)runner;
    return (struct candidate){.identity = point, .signature = 1};
}

static bool start(struct runner *runner) {
    return ++((struct script *)runner)->starts;
}

static bool validate(struct runner *runner, struct result *result) {
    struct script *script = (struct script *)runner;
    unsigned from = script->fails_from_check[result->point];
    if (script->checks_until_obstacle && !--script->checks_until_obstacle)
        return obstruct(&runner->obstacle, OBSTACLE_BUSY, "no memory");
    result_set(result, from && ++script->checks[result->point] >= from ? STATUS_WRONG : STATUS_OK, "");
    return true;
}

static bool take_time(struct runner *runner, struct result *result, double *time_us) {
    struct script *script = (struct script *)runner;
    *time_us = result->point == POINT_ORIGINAL ? script->original_us : script->times_us[result->point];
    *time_us *= 1 + script->noise * (double)random_below(&script->seed, 1000) / 1000;
    script->samples++;
    return true;
}

/* Point p takes 100 + step * p. */
static struct script script_of(double step_us, double original_us) {
    static const struct runner_operations operations = {
        .examine = examine, .start = start, .validate = validate, .time = take_time};
    struct script script = {.runner = {.operations = &operations}, .original_us = original_us};
    for (int point = 0; point < POINTS; point++)
        script.times_us[point] = 100 + step_us * point;
    return script;
}

/* The results are freed; the counts and the decision remain. */
static struct record tune(struct script *script, struct store *store) {
    struct record record = record_create(example_space());
    record.name = record.file = record.device = "test";
    script->runner.obstacle.kind = OBSTACLE_NONE;
    tuner_decide(&(struct tuning){.record = &record,
                                  .runner = &script->runner,
                                  .store = store,
                                  .settings = &(struct settings){.verbosity = VERBOSITY_QUIET},
                                  .deadline_s = INFINITY});
    record_destroy(&record);
    return record;
}

TEST(noise_alone_seldom_unseats_the_original) {
    unsigned unseated = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct script script = script_of(0, 100);
        script.noise = 0.1;
        script.seed = seed;
        unseated += tune(&script, NULL).winner != POINT_ORIGINAL;
    }
    assert_in_range(unseated, 0, 10);
}

TEST(a_real_gain_is_found_through_noise) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct script script = script_of(12, 115);
        script.noise = 0.05;
        script.seed = seed;
        assert_int_equal(tune(&script, NULL).winner, 0);
    }
}

TEST(clear_losers_get_few_samples) {
    struct script close = script_of(1, 200), far = script_of(300, 200);
    tune(&close, NULL);
    tune(&far, NULL);
    assert_true(far.samples < close.samples / 2);
}

TEST(a_finalist_that_is_wrong_the_second_time_gives_way) {
    struct script script = script_of(50, 1000);
    script.fails_from_check[0] = 1;
    script.fails_from_check[1] = 2;
    struct record record = tune(&script, NULL);
    assert_int_equal(record.winner, 2);
    assert_int_equal(record.spent.trials, POINTS);
}

TEST(an_obstacle_loses_no_trial_and_blames_no_variant) {
    struct phrase trouble;
    struct store *store = store_open(NULL, true, &trouble);
    struct script script = script_of(-8, 1000);
    script.checks_until_obstacle = 6;
    struct record stopped = tune(&script, store), resumed = tune(&script, store), cached = tune(&script, store);
    assert_true(stopped.decision == DECISION_ORIGINAL && !stopped.is_complete);
    assert_string_equal(stopped.reason.text, "no memory");
    assert_true(resumed.decision == DECISION_TUNED && resumed.winner == POINTS - 1 &&
                resumed.spent.trials == POINTS - 5);
    assert_true(cached.decision == DECISION_CACHED && cached.winner == POINTS - 1 && script.starts == 2);
    assert_string_equal(store_take_trouble(store).text, "");
    store_close(store);
}

TEST(verdicts_and_references_come_back_as_saved) {
    struct phrase text;
    struct store *store = store_open(NULL, true, &text);
    struct digest one = {1, 0}, two = {0, 1}, three = {1, 1};
    char bytes[] = "....";
    store_save_verdict(store, one, "it's; DROP TABLE verdicts");
    assert_true(store_find_verdict(store, one, &text) && !store_find_verdict(store, two, &text));
    assert_string_equal(text.text, "it's; DROP TABLE verdicts");
    store_save_reference(store, one, "ab\0d", 4);
    store_save_reference(store, two, NULL, 0);
    assert_true(store_find_reference(store, two, bytes, 4));
    assert_false(store_find_reference(store, one, bytes, 3) || store_find_reference(store, three, bytes, 4));
    assert_memory_equal(bytes, "....", 4);
    assert_true(store_find_reference(store, one, bytes, 4));
    assert_memory_equal(bytes, "ab\0d", 4);
    store_close(store);
}

RUN_TESTS("tuner", cmocka_unit_test(noise_alone_seldom_unseats_the_original),
          cmocka_unit_test(a_real_gain_is_found_through_noise), cmocka_unit_test(clear_losers_get_few_samples),
          cmocka_unit_test(a_finalist_that_is_wrong_the_second_time_gives_way),
          cmocka_unit_test(an_obstacle_loses_no_trial_and_blames_no_variant),
          cmocka_unit_test(verdicts_and_references_come_back_as_saved))
