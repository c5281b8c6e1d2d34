#include "core/list.h"
#include "core/metrics.h"
#include "log/diagnosis.h"
#include "unit.h"

struct value {
    enum metric metric;
    double number;
};

/* A launch of 100 us on 100 multiprocessors at 1 GHz, which is 10 million cycles in all. Nothing in it is busy. */
static const struct value calm[] = {
    {METRIC_DRAM_USE, 20},
    {METRIC_L2_USE, 20},
    {METRIC_L1_USE, 10},
    {METRIC_FMA_USE, 10},
    {METRIC_ISSUE_USE, 15},
    {METRIC_OCCUPANCY, 80},
    {METRIC_ACTIVE_SHARE, 100},
    {METRIC_ACTIVE_LANES, 32},
    {METRIC_MEMORY_STALLS, 80},
    {METRIC_LOAD_SECTORS, 4e6},
    {METRIC_LOAD_REQUESTS, 1e6},
    {METRIC_LOAD_EFFICIENCY, 100},
    {METRIC_STORE_SECTORS, 4e5},
    {METRIC_STORE_REQUESTS, 1e5},
    {METRIC_STORE_EFFICIENCY, 100},
    {METRIC_BANK_CONFLICTS, 0},
    {METRIC_ISSUE_PEAK, 4e11},
    {METRIC_LOCAL_LOAD_SECTORS, 0},
    {METRIC_LOCAL_STORE_SECTORS, 0},
};

static json_t *with(json_t *counters, const struct value *values, size_t count) {
    for (size_t index = 0; index < count; index++)
        json_object_set_new(counters, metric_names[values[index].metric], json_real(values[index].number));
    return counters;
}

#define WITH(counters, ...) with(counters, (struct value[]){__VA_ARGS__}, COUNT_OF(((struct value[]){__VA_ARGS__})))
#define CALM_BUT(...) WITH(with(json_object(), calm, COUNT_OF(calm)), __VA_ARGS__)
#define ONLY(...) WITH(json_object(), __VA_ARGS__)

static void assert_named(const char *expected, json_t *counters) {
    json_t *measured = json_pack("{sf so?}", "time_us", 100.0, "counters", counters);
    assert_string_equal(diagnose(measured).name, expected);
    json_decref(measured);
}

TEST(the_busiest_unit_is_named) {
    assert_named("DRAM bandwidth", CALM_BUT({METRIC_DRAM_USE, 90}));
    assert_named("DRAM bandwidth", CALM_BUT({METRIC_DRAM_USE, 76}, {METRIC_L2_USE, 80}));
    assert_named("L2 bandwidth", CALM_BUT({METRIC_L2_USE, 80}));
    assert_named("the FP32 pipe", CALM_BUT({METRIC_DRAM_USE, 62}, {METRIC_FMA_USE, 85}, {METRIC_ISSUE_USE, 90}));
    assert_named("instruction issue", ONLY({METRIC_ISSUE_USE, 81}));
}

TEST(an_idle_gpu_lacks_warps_or_waits) {
    assert_named("latency", CALM_BUT({METRIC_OCCUPANCY, 80}));
    assert_named("low occupancy", CALM_BUT({METRIC_OCCUPANCY, 10}));
    assert_named("low occupancy", CALM_BUT({METRIC_OCCUPANCY, 18}, {METRIC_DRAM_USE, 65}));
    assert_named("DRAM bandwidth", CALM_BUT({METRIC_OCCUPANCY, 18}, {METRIC_DRAM_USE, 88}));
    assert_named("low occupancy, with multiprocessors idle", CALM_BUT({METRIC_ACTIVE_SHARE, 6}, {METRIC_FMA_USE, 95}));
}

TEST(waste_is_named_before_the_unit_that_it_keeps_busy) {
    assert_named("shared-memory bank conflicts", CALM_BUT({METRIC_BANK_CONFLICTS, 8e6}, {METRIC_L1_USE, 95}));
    assert_named("spills to local memory", CALM_BUT({METRIC_LOCAL_LOAD_SECTORS, 1e7}, {METRIC_L2_USE, 90}));
    assert_named("divergence", CALM_BUT({METRIC_ACTIVE_LANES, 4}, {METRIC_ISSUE_USE, 95}));
    assert_named("uncoalesced loads",
                 CALM_BUT({METRIC_LOAD_SECTORS, 16e6}, {METRIC_LOAD_EFFICIENCY, 25}, {METRIC_DRAM_USE, 90}));
    assert_named("uncoalesced stores", CALM_BUT({METRIC_STORE_SECTORS, 32e5}, {METRIC_STORE_EFFICIENCY, 12.5}));
}

TEST(harmless_waste_is_not_blamed) {
    assert_named("latency", CALM_BUT({METRIC_BANK_CONFLICTS, 5e5}));
    assert_named("latency", CALM_BUT({METRIC_LOCAL_LOAD_SECTORS, 1e5}));
    assert_named("latency", CALM_BUT({METRIC_LOAD_SECTORS, 1e6}, {METRIC_LOAD_EFFICIENCY, 12.5})); /* a broadcast */
    assert_named("DRAM bandwidth", CALM_BUT({METRIC_LOAD_SECTORS, 16e6}, {METRIC_DRAM_USE, 90}));  /* float4 */
    assert_named("DRAM bandwidth", CALM_BUT({METRIC_ACTIVE_LANES, 8}, {METRIC_DRAM_USE, 90}));
    assert_named("the FP32 pipe", CALM_BUT({METRIC_LOCAL_LOAD_SECTORS, 1e7}, {METRIC_FMA_USE, 90}));
}

TEST(a_wide_scatter_shows_without_the_efficiency) {
    json_t *counters = CALM_BUT({METRIC_LOAD_SECTORS, 32e6});
    json_object_del(counters, metric_names[METRIC_LOAD_EFFICIENCY]);
    assert_named("uncoalesced loads", counters);
}

TEST(too_few_counters_name_nothing) {
    assert_named("", NULL);
    assert_named("", ONLY({METRIC_INSTRUCTIONS, 1000}));
    assert_named("", ONLY({METRIC_DRAM_USE, 20}));
    assert_named("", WITH(json_pack("{ss}", metric_names[METRIC_DRAM_USE], "90"), {METRIC_FMA_USE, 1e300}));
}

RUN_TESTS("diagnosis", cmocka_unit_test(the_busiest_unit_is_named), cmocka_unit_test(an_idle_gpu_lacks_warps_or_waits),
          cmocka_unit_test(waste_is_named_before_the_unit_that_it_keeps_busy),
          cmocka_unit_test(harmless_waste_is_not_blamed), cmocka_unit_test(a_wide_scatter_shows_without_the_efficiency),
          cmocka_unit_test(too_few_counters_name_nothing))
