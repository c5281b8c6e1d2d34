/* How a quantity, such as registers or a unit's work, depends on the params: it is a power of each param's value, times
 * a factor for each value. Such quantities follow a law far more closely than time does, so a few trials reveal it. */
#pragma once
#include "core/space.h"

enum { MOST_EVIDENCE = 32, MOST_EFFECTS = 32 };

/* A point's values, as a law takes them. */
struct setting {
    unsigned count;
    unsigned effects[GPUTUNE_MOST_PARAMS]; /* the values of a long list share them */
    float logarithms[GPUTUNE_MOST_PARAMS]; /* 0 for a value that is no amount */
};

struct evidence {
    struct setting setting;
    float logarithm; /* of the quantity */
};

/* The variances that a law's terms are expected to have. */
struct law_prior {
    float constant, exponent;
    float amount_effect, choice_effect; /* of a value, as its param is an amount or not */
    float noise;
};

/* In logarithms. A zeroed one predicts 0. */
struct law {
    bool is_known;
    float constant;
    float exponents[GPUTUNE_MOST_PARAMS];
    float effects[GPUTUNE_MOST_PARAMS][MOST_EFFECTS];
};

struct setting setting_of(const struct space *space, size_t point);
struct law law_fit(const struct space *space, const struct evidence *evidence, size_t count, struct law_prior prior);
/* The logarithm of the quantity. */
float law_predict(const struct law *law, const struct setting *setting);
