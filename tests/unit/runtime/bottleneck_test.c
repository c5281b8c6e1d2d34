#include "core/metrics.h"
#include "search/bottleneck.h"
#include "unit.h"

#include <math.h>

static void assert_named(json_t *counters, const char *expected) {
    assert_string_equal(bottleneck_name(counters) ?: "nothing", expected);
    json_decref(counters);
}

static json_t *finalist(double dram, double fma, double occupancy) {
    return json_pack("{sfsfsf}", metric_names[METRIC_DRAM_USE], dram, metric_names[METRIC_FMA_USE], fma,
                     metric_names[METRIC_OCCUPANCY], occupancy);
}

TEST(the_busiest_unit_is_named) {
    assert_named(finalist(90, 20, 80), "DRAM bandwidth");
    assert_named(finalist(62, 85, 80), "the FP32 pipe");
    assert_named(finalist(20, 20, 80), "latency");
    assert_named(finalist(20, 20, 10), "latency, with too few warps to hide it");
    assert_named(json_pack("{si}", "smsp__issue_active.avg.pct_of_peak_sustained_active", 81), "instruction issue");
}

TEST(too_few_counters_name_nothing) {
    assert_named(NULL, "nothing");
    assert_named(json_pack("{sisi}", "static.registers", 255, "smsp__inst_executed.sum", 1000), "nothing");
    assert_named(json_pack("{sf}", metric_names[METRIC_DRAM_USE], 20.0), "nothing");
    assert_named(json_pack("{sssf}", metric_names[METRIC_DRAM_USE], "90", metric_names[METRIC_FMA_USE], 1e300),
                 "nothing");
}

TEST(each_steering_metric_adds_to_a_profile) {
    struct profile profile = profile_unknown();
    for (size_t read = 0; steering_metrics[read]; read++) {
        json_t *counters = json_pack("{sf}", steering_metrics[read], 50.0);
        profile_read(&profile, counters);
        json_decref(counters);
        size_t known = 0;
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
            known += !isnan(profile.use[unit]);
        for (enum quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++)
            known += !isnan(profile.quantities[quantity]);
        assert_int_equal(known, read + 1);
    }
}

RUN_TESTS("bottleneck", cmocka_unit_test(the_busiest_unit_is_named), cmocka_unit_test(too_few_counters_name_nothing),
          cmocka_unit_test(each_steering_metric_adds_to_a_profile))
