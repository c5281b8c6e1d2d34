/* What every unit test includes. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* From 0 up to `limit`. Tests seed `state` with a constant, so that every run is the same. */
static inline uint64_t random_below(uint64_t *state, uint64_t limit) {
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (*state >> 24) % limit;
}

#define RUN_TESTS(name, ...)                                                                                           \
    int main(void) {                                                                                                   \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                                               \
        return cmocka_run_group_tests_name(name, tests, NULL, NULL);                                                   \
    }

#define TEST(name) static void name(void **state __attribute__((unused)))
