#include "predict/lesson.h"

#include <math.h>
#include <stdlib.h>

bool lesson_add(struct lesson *lesson, struct sample sample) {
    bool is_timed = sample.time_us > 0 && isfinite(sample.time_us);
    if (sample.status == STATUS_OK && !is_timed)
        return true;
    struct sample *added = LIST_ADD(lesson->samples);
    if (!added || !index_set(&lesson->by_point, sample.point, lesson->samples.count - 1)) {
        lesson->samples.count -= added != NULL;
        return false;
    }
    *added = sample;
    if (sample.status == STATUS_OK && (!lesson->best_us || sample.time_us < lesson->best_us))
        lesson->best_us = sample.time_us;
    return true;
}

const struct sample *lesson_sample(const struct lesson *lesson, size_t point) {
    size_t position;
    return index_find(&lesson->by_point, point, &position) ? &lesson->samples.items[position] : NULL;
}

double lesson_time_us(const struct lesson *lesson, size_t point) {
    const struct sample *sample = lesson_sample(lesson, point);
    return sample && sample->status == STATUS_OK ? sample->time_us : 0;
}

size_t lesson_best(const struct lesson *lesson) {
    LIST_EACH (sample, lesson->samples)
        if (sample->status == STATUS_OK && sample->time_us == lesson->best_us)
            return sample->point;
    return POINT_ORIGINAL;
}

void lessons_destroy(lesson_list *lessons) {
    LIST_EACH (lesson, *lessons) {
        free(lesson->samples.items);
        index_clear(&lesson->by_point);
    }
    free(lessons->items);
    *lessons = (lesson_list){0};
}
