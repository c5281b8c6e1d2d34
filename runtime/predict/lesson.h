/* What one search has shown: the times of some variants in one situation. A site's model learns from these. */
#pragma once
#include "core/record.h"

struct sample {
    size_t point; /* POINT_ORIGINAL only if no point of the space is the original */
    enum status status;
    double time_us;
    struct traits traits;
};

struct lesson {
    struct digest context;
    struct situation situation;
    bool is_complete; /* its search was not cut short */
    LIST(struct sample) samples;
    struct index by_point;
    size_t original; /* the point that stands for it */
    double best_us;  /* zero while nothing is measured */
};

typedef LIST(struct lesson) lesson_list;

/* False for lack of memory. */
bool lesson_add(struct lesson *lesson, struct sample sample);
/* Null if the point was not tried. */
const struct sample *lesson_sample(const struct lesson *lesson, size_t point);
/* Zero if the point has no time. */
double lesson_time_us(const struct lesson *lesson, size_t point);
/* The fastest point, of a lesson that has a time. */
size_t lesson_best(const struct lesson *lesson);
void lessons_destroy(lesson_list *lessons);
