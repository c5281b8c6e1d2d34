#include "core/index.h"
#include "core/list.h"
#include "search/search.h"
#include "unit.h"

#include <math.h>
#include <string.h>

enum { MOST_VALUES = 4096 };

/* A made-up space. Its params count from 1 unless a test changes them. */
struct world {
    struct gputune_value values[GPUTUNE_MOST_PARAMS][MOST_VALUES];
    struct gputune_param params[GPUTUNE_MOST_PARAMS];
    struct space space;
    size_t sparsity; /* one point in so many is allowed */
    size_t questions;
};
static struct world world;

static void make_world(unsigned param_count, unsigned value_count, size_t sparsity) {
    for (unsigned param = 0; param < param_count; param++) {
        for (unsigned digit = 0; digit < value_count; digit++)
            world.values[param][digit] = (struct gputune_value){GPUTUNE_NUMBER, digit + 1, NULL};
        world.params[param] = (struct gputune_param){"P", world.values[param], value_count, 1};
    }
    world.space = (struct space){world.params, param_count, NULL};
    world.sparsity = sparsity;
}

static bool allows(void *context, size_t point) {
    struct world *asked = context;
    asked->questions++;
    return point % asked->sparsity == 0;
}

static struct search *begin(enum strategy strategy, uint64_t seed) {
    struct search *search = search_create((struct search_terms){&world.space, strategy, seed, allows, &world, {0}});
    assert_non_null(search);
    return search;
}

static size_t next_point(struct search *search) {
    size_t point;
    enum proposal proposal;
    while ((proposal = search_propose(search, &point)) == PROPOSAL_LATER)
        continue;
    assert_int_equal(proposal, PROPOSAL_POINT);
    assert_int_equal(point % world.sparsity, 0);
    return point;
}

static double value_of(size_t point, unsigned param) {
    return (double)space_value(&world.space, point, param)->number;
}

/* 1 where the params are 3, 4, 5 and so on. */
static double bowl(size_t point) {
    double cost = 1;
    for (unsigned param = 0; param < world.space.param_count; param++)
        cost += 0.1 * pow(value_of(point, param) - 3 - param, 2);
    return cost;
}

static size_t trials_to_reach(double (*cost_of)(size_t), double goal, size_t pending, uint64_t seed) {
    struct search *search = begin(STRATEGY_AUTO, seed);
    size_t queue[32], waiting = 0, trials = 0;
    for (double cost = -1; cost < 0 || cost > goal; trials++) {
        while (waiting < pending)
            queue[waiting++] = next_point(search);
        size_t *finished = &queue[random_below(&seed, waiting)];
        cost = cost_of(*finished);
        search_tell(search, *finished, cost, NULL);
        *finished = queue[--waiting];
    }
    search_destroy(search);
    return trials;
}

TEST(every_strategy_proposes_each_allowed_point_once) {
    for (unsigned values = 1; values < 22; values += 4) {
        for (enum strategy strategy = STRATEGY_AUTO; strategy <= STRATEGY_RANDOM; strategy++) {
            make_world(2, values, 3);
            struct search *search = begin(strategy, values);
            bool is_seen[21 * 21] = {true};
            size_t point;
            search_reserve(search, 0);
            for (size_t left = (values * values - 1) / 3; left; left--) {
                assert_int_equal(search_remaining(search), left);
                point = next_point(search);
                assert_false(is_seen[point]);
                is_seen[point] = true;
                if (left % 5)
                    search_tell(search, point, left % 7 ? bowl(point) : -1, NULL);
            }
            assert_int_equal(search_remaining(search), 0);
            assert_int_equal(search_propose(search, &point), PROPOSAL_NONE);
            search_destroy(search);
        }
    }
}

TEST(small_spaces_and_exhaustive_searches_go_in_order_to_the_end) {
    for (unsigned values = 8; values <= 20; values += 12) {
        make_world(2, values, 1);
        struct search *search = begin(values == 8 ? STRATEGY_AUTO : STRATEGY_EXHAUSTIVE, 1);
        struct phrase reason;
        search_tell(search, POINT_ORIGINAL, 1, NULL);
        search_tell(search, 0, 1, NULL);
        for (size_t point = 1; point < values * values; point++) {
            assert_false(search_is_done(search, &reason));
            assert_int_equal(next_point(search), point);
            search_tell(search, point, 1, NULL);
        }
        search_destroy(search);
    }
}

TEST(the_seed_alone_decides_the_proposals) {
    make_world(6, 10, 7);
    for (enum strategy strategy = STRATEGY_AUTO; strategy <= STRATEGY_RANDOM; strategy += STRATEGY_RANDOM) {
        struct search *first = begin(strategy, 1), *same = begin(strategy, 1), *other = begin(strategy, 2);
        assert_int_not_equal(search_remaining(same), 0);
        for (int trial = 0; trial < 12; trial++) {
            size_t point = next_point(first);
            assert_int_equal(next_point(same), point);
            assert_true(trial || next_point(other) != point);
            search_tell(first, point, bowl(point), NULL);
            search_tell(same, point, bowl(point), NULL);
        }
        search_destroy(first);
        search_destroy(same);
        search_destroy(other);
    }
}

TEST(the_model_finds_one_point_in_ten_thousand) {
    make_world(4, 10, 1);
    for (uint64_t seed = 0; seed < 3; seed++) {
        assert_in_range(trials_to_reach(bowl, 1, 1, seed), 1, 70);
        assert_in_range(trials_to_reach(bowl, 1, 16, seed), 1, 140);
    }
}

static double shifted_bowl(size_t point) {
    const struct gputune_value *method = space_value(&world.space, point, 2);
    return fabs(value_of(point, 0) + 2) + fabs(value_of(point, 1)) + 3 * (strcmp(method->identifier, "f") != 0);
}

TEST(values_may_be_names_or_unsorted_or_negative_and_costs_may_be_zero) {
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"};
    make_world(3, COUNT_OF(names), 1);
    for (unsigned digit = 0; digit < COUNT_OF(names); digit++) {
        world.values[0][digit].number = world.values[1][digit].number = (long long)(digit * 4 % COUNT_OF(names)) - 5;
        world.values[2][digit] = (struct gputune_value){GPUTUNE_IDENTIFIER, 0, names[digit]};
    }
    for (uint64_t seed = 0; seed < 3; seed++)
        assert_in_range(trials_to_reach(shifted_bowl, 0, 1, seed), 1, 70);
}

TEST(it_learns_where_variants_fail) {
    make_world(4, 10, 1);
    struct search *search = begin(STRATEGY_AUTO, 0);
    size_t late_failures = 0;
    for (int trial = 0; trial < 80; trial++) {
        size_t point = next_point(search);
        bool fails = value_of(point, 0) * value_of(point, 1) > 20; /* 54% of the space */
        search_tell(search, point, fails ? -1 : bowl(point), NULL);
        late_failures += fails && trial >= 20;
    }
    assert_in_range(late_failures, 0, 15);
    search_destroy(search);
}

static double two_bowls(size_t point) {
    double far = 0.7;
    for (unsigned param = 0; param < world.space.param_count; param++)
        far += 0.4 * pow(value_of(point, param) - 11, 2);
    return fmin(bowl(point), far);
}

TEST(it_leaves_a_wide_local_optimum) {
    make_world(3, 12, 1);
    for (uint64_t seed = 0; seed < 3; seed++)
        assert_in_range(trials_to_reach(two_bowls, 0.7, 1, seed), 1, 200);
}

TEST(a_huge_sparse_space_is_never_listed) {
    make_world(3, 1024, 10007);
    for (enum strategy strategy = STRATEGY_AUTO; strategy <= STRATEGY_RANDOM; strategy++) {
        struct search *search = begin(strategy, 3);
        for (int trial = 0; trial < 12; trial++) {
            world.questions = 0;
            size_t point = next_point(search);
            assert_in_range(world.questions, 1, 150000);
            search_tell(search, point, bowl(point), NULL);
        }
        assert_in_range(search_remaining(search), 50000, 200000);
        search_destroy(search);
    }
}

TEST(a_barren_stretch_hands_control_back) {
    make_world(2, MOST_VALUES, SIZE_MAX);
    for (enum strategy strategy = STRATEGY_AUTO; strategy <= STRATEGY_RANDOM; strategy++) {
        struct search *search = begin(strategy, 0);
        size_t point;
        search_tell(search, 0, 1, NULL);
        assert_int_equal(search_propose(search, &point), PROPOSAL_LATER);
        assert_int_not_equal(search_remaining(search), 0);
        search_destroy(search);
    }
}

TEST(a_resumed_search_starts_from_what_is_stored) {
    make_world(4, 10, 1);
    struct search *search = begin(STRATEGY_AUTO, 0);
    for (size_t point = 1; point < 10000; point += 7)
        search_tell(search, point, bowl(point), NULL);
    double best = INFINITY;
    for (int trial = 0; trial < 32; trial++) {
        size_t point = next_point(search);
        assert_int_not_equal(point % 7, 1);
        best = fmin(best, bowl(point));
    }
    assert_true(best == 1);
    search_destroy(search);
}

/* All of them, if it never says that it is done. */
static size_t trials_until_done(double (*cost_of)(size_t), json_t *(*counters_of)(size_t), struct phrase *reason) {
    struct search *search = begin(STRATEGY_AUTO, 0);
    size_t trials = 0;
    for (size_t point; !search_is_done(search, reason) && search_propose(search, &point) == PROPOSAL_POINT; trials++) {
        json_t *counters = counters_of ? counters_of(point) : NULL;
        search_tell(search, point, cost_of(point), NULL);
        search_tell(search, point, cost_of(point), counters);
        json_decref(counters);
    }
    search_destroy(search);
    return trials;
}

static double always_fails(size_t point __attribute__((unused))) {
    return -1;
}

TEST(it_stops_when_trials_no_longer_pay) {
    struct phrase reason = {""};
    make_world(2, 43, 10);
    assert_in_range(trials_until_done(bowl, NULL, &reason), 20, 85);
    assert_non_null(strstr(reason.text, "tri"));
    assert_int_equal(trials_until_done(always_fails, NULL, &reason), 185);
    make_world(2, 40, 25);
    assert_int_equal(trials_until_done(bowl, NULL, &reason), 64);
}

static double plateau(size_t point) {
    return fmax(1, 4 / value_of(point, 0));
}

static json_t *traffic(double percent, double bytes) {
    return json_pack("{sfsfsf}", "dram__throughput.avg.pct_of_peak_sustained_elapsed", percent, "dram__bytes_read.sum",
                     bytes, "dram__bytes_write.sum", 0.0);
}

static json_t *streaming(size_t point) {
    return traffic(90 / plateau(point), 1e9);
}

static json_t *short_of_the_peak(size_t point) {
    return traffic(70 / plateau(point), 1e9);
}

static json_t *avoidable_traffic(size_t point) {
    return traffic(90, 1e9 * plateau(point));
}

TEST(it_stops_at_a_hardware_limit_that_no_variant_moves) {
    struct phrase reason = {""};
    make_world(3, 10, 1);
    assert_in_range(trials_until_done(plateau, streaming, &reason), 6, 25);
    assert_non_null(strstr(reason.text, "limited by DRAM bandwidth, at 90%"));
    assert_in_range(trials_until_done(plateau, short_of_the_peak, &reason), 40, 450);
    assert_in_range(trials_until_done(plateau, avoidable_traffic, &reason), 40, 450);
    assert_null(strstr(reason.text, "DRAM"));
}

/* The first two params size the block. The others divide the instructions among fewer threads. */
static double threads_of(size_t point) {
    return value_of(point, 0) * value_of(point, 1);
}

static double work_of(size_t point) {
    return 1 + 4 / value_of(point, 2) + 2 / value_of(point, 3);
}

static double issue_bound(size_t point) {
    return work_of(point) * (1 + 0.5 * pow(log(threads_of(point) / 256), 2));
}

static size_t trials_with_counters(bool has_counters, uint64_t seed) {
    struct search *search = begin(STRATEGY_AUTO, seed);
    size_t trials = 0;
    for (double cost = INFINITY; cost > 1.3; trials++) {
        size_t point = next_point(search);
        cost = issue_bound(point);
        json_t *counters = json_pack("{sfsf}", "static.threads_per_block", threads_of(point),
                                     "smsp__issue_active.avg.pct_of_peak_sustained_active", 90 * work_of(point) / cost);
        search_tell(search, point, cost, has_counters ? counters : NULL);
        json_decref(counters);
    }
    search_destroy(search);
    return trials;
}

TEST(counters_save_trials) {
    make_world(4, 24, 29);
    size_t with = 0, without = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        with += trials_with_counters(true, seed);
        without += trials_with_counters(false, seed);
    }
    assert_in_range(with, 1, without * 9 / 10);
}

RUN_TESTS("search", cmocka_unit_test(every_strategy_proposes_each_allowed_point_once),
          cmocka_unit_test(small_spaces_and_exhaustive_searches_go_in_order_to_the_end),
          cmocka_unit_test(the_seed_alone_decides_the_proposals),
          cmocka_unit_test(the_model_finds_one_point_in_ten_thousand),
          cmocka_unit_test(values_may_be_names_or_unsorted_or_negative_and_costs_may_be_zero),
          cmocka_unit_test(it_learns_where_variants_fail), cmocka_unit_test(it_leaves_a_wide_local_optimum),
          cmocka_unit_test(a_huge_sparse_space_is_never_listed), cmocka_unit_test(a_barren_stretch_hands_control_back),
          cmocka_unit_test(a_resumed_search_starts_from_what_is_stored),
          cmocka_unit_test(it_stops_when_trials_no_longer_pay),
          cmocka_unit_test(it_stops_at_a_hardware_limit_that_no_variant_moves), cmocka_unit_test(counters_save_trials))
