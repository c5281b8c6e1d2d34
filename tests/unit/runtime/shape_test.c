#include "core/shape.h"
#include "example_space.h"
#include "unit.h"
#include <string.h>

static const uint64_t first = 0x10000000000, second = 0x10000100000, third = 0x10000200000;

struct operands {
    uint64_t in, out;
    int count;
    float factor;
    struct {
        uint64_t pointer;
        int rows, columns;
    } matrix;
};

static enum address_kind locate(uint64_t address, struct extent *allocation) {
    *allocation = (struct extent){address >> 20 << 20, 1 << 20};
    return address >> 32 == first >> 32 ? ADDRESS_DEVICE : address >> 46 ? ADDRESS_HOST : ADDRESS_NONE;
}

static struct gputune_launch launch_of(struct operands operands) {
    struct gputune_launch launch = {.instance = "void twin() [with T = float]",
                                    .argument_names = "in, out, count, factor, matrix",
                                    .grid = {4, 2, 1},
                                    .block = {64, 1, 1},
                                    .argument_count = 5,
                                    .arguments = {{0, 8, GPUTUNE_FLOAT, 1, 0, NULL},
                                                  {8, 8, GPUTUNE_FLOAT, 1, 1, NULL},
                                                  {16, 4, GPUTUNE_INT32, 0, 0, NULL},
                                                  {20, 4, GPUTUNE_FLOAT, 0, 0, NULL},
                                                  {24, 16, GPUTUNE_OPAQUE, 0, 0, NULL}}};
    memcpy(launch.bytes, &operands, sizeof operands);
    return launch;
}

static struct shape shape_with(struct operands operands) {
    struct space space = example_space();
    struct primes primes = primes_of_space(&space);
    struct gputune_launch launch = launch_of(operands);
    return shape_of(&launch, &space, &primes, locate);
}

static bool same_shape(struct operands left, struct operands right) {
    return digest_equal(shape_with(left).exact, shape_with(right).exact);
}

static bool same_class(int left, int right) {
    return digest_equal(shape_with((struct operands){.count = left}).class,
                        shape_with((struct operands){.count = right}).class);
}

TEST(addresses_count_by_aliasing_and_alignment) {
    struct operands apart = {.in = first, .out = second};
    assert_true(same_shape(apart, (struct operands){.in = third + 512, .out = first + 256}));
    assert_false(same_shape(apart, (struct operands){.in = first, .out = first}));
    assert_false(same_shape(apart, (struct operands){.in = first, .out = first + 1024}));
    assert_false(same_shape(apart, (struct operands){.in = first + 4, .out = second}));
    assert_false(same_shape(apart, (struct operands){.in = first, .out = 0}));
}

TEST(floats_count_only_by_being_zero) {
    assert_true(same_shape((struct operands){.factor = 1}, (struct operands){.factor = -3.5F}));
    assert_true(same_shape((struct operands){.factor = 0}, (struct operands){.factor = -0.0F}));
    assert_false(same_shape((struct operands){.factor = 1}, (struct operands){.factor = 0}));
}

TEST(structs_are_looked_into) {
    struct operands matrix = {.in = first, .matrix = {second, 3, 4}};
    assert_true(same_shape(matrix, (struct operands){.in = first, .matrix = {third, 3, 4}}));
    assert_false(same_shape(matrix, (struct operands){.in = first, .matrix = {second, 3, 5}}));
    assert_false(same_shape(matrix, (struct operands){.in = first, .matrix = {first, 3, 4}}));
    assert_true(same_shape((struct operands){.matrix = {0x7f0000001230, 3, 4}},
                           (struct operands){.matrix = {0x7f1100004560, 3, 4}}));
}

TEST(a_class_agrees_on_division_by_every_value) {
    uint64_t seed = 2;
    size_t shared = 0;
    for (int round = 0; round < 3000; round++) {
        int left = 8 * (int)(64 + random_below(&seed, 200)), right = 8 * (int)(64 + random_below(&seed, 200));
        if (!same_class(left, right))
            continue;
        shared += left != right;
        assert_true(!(left % 16) == !(right % 16) && !(left % 24) == !(right % 24) &&
                    !(left % (24 * 64)) == !(right % (24 * 64)));
        assert_true(left < 2 * right && right < 2 * left);
    }
    assert_true(shared > 100);
    assert_false(same_class(5, -5) || same_class(0, 1));
}

TEST(the_description_has_geometry_and_integers) {
    struct gputune_launch launch = launch_of((struct operands){.count = -12});
    assert_string_equal(shape_describe(&launch).text, "grid 4x2, block 64, count=-12, T = float");
}

RUN_TESTS("shape", cmocka_unit_test(addresses_count_by_aliasing_and_alignment),
          cmocka_unit_test(floats_count_only_by_being_zero), cmocka_unit_test(structs_are_looked_into),
          cmocka_unit_test(a_class_agrees_on_division_by_every_value),
          cmocka_unit_test(the_description_has_geometry_and_integers))
