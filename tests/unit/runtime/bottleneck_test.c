#include "search/bottleneck.h"
#include "unit.h"

#include <math.h>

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

RUN_TESTS("bottleneck", cmocka_unit_test(each_steering_metric_adds_to_a_profile))
