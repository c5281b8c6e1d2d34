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
    assert_true(space_keeps_values(&space, 4, space_compiled_params(&space)) &&
                space_keeps_values(&space, 6, space_compiled_params(&space)));
    assert_false(space_keeps_values(&space, 5, space_compiled_params(&space)) ||
                 space_keeps_values(&space, 0, space_compiled_params(&space)));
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
          cmocka_unit_test(text_in_another_encoding_still_becomes_json))
