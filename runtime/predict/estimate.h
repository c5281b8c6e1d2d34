#pragma once

/* Of the natural logarithm of a time, or of a ratio of times. */
struct estimate {
    double mean, deviation;
};
