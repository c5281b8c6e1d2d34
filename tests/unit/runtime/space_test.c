#include "core/index.h"
#include "core/search.h"
#include "example_space.h"
#include "unit.h"

TEST(points_and_configs_correspond) {
    struct space space = example_space();
    assert_int_equal(space_size(&space), 12);
    assert_string_equal(space_label(&space, 7).text, "TILE=16 threads=64 TYPE=float4");
    assert_string_equal(space_label(&space, POINT_ORIGINAL).text, "TILE=16 TYPE=float");
    for (size_t point = 0, found; point < 12; point++) {
        json_t *config = space_config(&space, point);
        assert_true(space_find(&space, config, &found));
        assert_int_equal(found, point);
        json_object_set_new(config, point % 2 ? "TILE" : "other", json_integer(9));
        assert_false(space_find(&space, config, &found));
        json_decref(config);
    }
}

TEST(combinations_count_only_compiled_params) {
    struct space space = example_space();
    assert_int_equal(space_combination(&space, 5), 3);
    assert_int_equal(space_combination(&space, 7), 3);
    assert_true(space_keeps_code(&space, 4) && space_keeps_code(&space, 6));
    assert_false(space_keeps_code(&space, 5) || space_keeps_code(&space, 0));
}

TEST(every_strategy_reaches_each_point_once) {
    for (size_t size = 1; size < 300; size += 7) {
        for (enum strategy strategy = STRATEGY_AUTO; strategy <= STRATEGY_RANDOM; strategy++) {
            struct search search = search_begin(strategy, size, size);
            struct index seen = {0};
            size_t point, position;
            while (search_next(&search, &point)) {
                assert_true(point < size && !index_find(&seen, point, &position));
                assert_true(strategy != STRATEGY_EXHAUSTIVE || point == seen.count);
                assert_true(index_set(&seen, point, 0));
            }
            assert_int_equal(seen.count, size);
            index_clear(&seen);
        }
    }
}

TEST(a_large_space_is_sampled_from_all_over) {
    struct search search = search_begin(STRATEGY_AUTO, 1000000000, 3);
    unsigned tenths = 0;
    size_t point;
    for (int step = 0; step < 100 && search_next(&search, &point); step++)
        tenths |= 1U << point / 100000000;
    assert_int_equal(tenths, 1023);
}

TEST(text_in_another_encoding_still_becomes_json) {
    json_t *latin = json_from_bytes("caf\xe9"), *unicode = json_from_bytes("caf\xc3\xa9");
    assert_string_equal(json_string_value(latin), "caf?");
    assert_string_equal(json_string_value(unicode), "caf\xc3\xa9");
    json_decref(latin);
    json_decref(unicode);
}

RUN_TESTS("space", cmocka_unit_test(points_and_configs_correspond),
          cmocka_unit_test(combinations_count_only_compiled_params),
          cmocka_unit_test(every_strategy_reaches_each_point_once),
          cmocka_unit_test(a_large_space_is_sampled_from_all_over),
          cmocka_unit_test(text_in_another_encoding_still_becomes_json))
