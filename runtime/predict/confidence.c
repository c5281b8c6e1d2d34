#include "predict/confidence.h"

#include <math.h>

enum { FEWEST_LESSONS = 4 };
/* In a layout's distances: one lesson must be within a factor of five, on a GPU of the same design. */
static const double farthest = 1.61;
/* Lessons at nearly one size show nothing of how sizes matter, so what counts is the width of their range. */
static const double most_excess = 0.5;
/* The choice's slowdown, plus one deviation. */
static const double most_loss = 0.05;
/* A time is refuted beyond 1.5 intervals, and never by less than a tenth. */
static const double refuting_intervals = 1.5, least_refuting_gap = 0.1;

static const struct size *size_beyond(const lesson_list *lessons, const struct situation *asked, double excess) {
    for (const struct size *size = asked->sizes; size < asked->sizes + asked->size_count; size++)
        if (size_range_excess(lessons_range(lessons, size->name), size->value) > excess)
            return size;
    return NULL;
}

struct phrase confidence_doubt(struct predictor *predictor, const lesson_list *lessons, const struct situation *asked,
                               size_t point) {
    const struct layout *layout = predictor_layout(predictor);
    const struct size *far = size_beyond(lessons, asked, most_excess);
    struct estimate slowdown = predictor_slowdown(predictor, point);
    size_t whole = 0, nearest = 0;
    for (size_t place = 0; place < layout->count; place++)
        if (layout->lessons[place]->is_complete && !whole++)
            nearest = place;
    if (whole < FEWEST_LESSONS)
        return phrase_format("it takes %d finished searches of this space, and the store has %zu", FEWEST_LESSONS,
                             whole);
    if (far)
        return phrase_format("%s is far outside what was searched", far->name);
    if (layout_distance(layout, layout->count, nearest) > farthest)
        return phrase_format("no search was near enough, in size and kind of GPU");
    if (slowdown.mean + slowdown.deviation > most_loss)
        return phrase_format("another variant may well be %.0f%% faster",
                             100 * expm1(slowdown.mean + slowdown.deviation));
    return (struct phrase){""};
}

struct phrase confidence_extrapolation(const lesson_list *lessons, const struct situation *asked) {
    struct phrase text = {""};
    bool knows_device = false;
    for (const struct size *size = asked->sizes; size < asked->sizes + asked->size_count; size++) {
        struct size_range range = lessons_range(lessons, size->name);
        if (size_range_excess(range, size->value) <= 0)
            continue;
        phrase_add(&text, "%s%s was searched ", *text.text ? "; " : "", size->name);
        if (range.least < range.most)
            phrase_add(&text, "from %.0f to %.0f", range.least, range.most);
        else
            phrase_add(&text, "only at %.0f", range.least);
    }
    LIST_EACH (lesson, *lessons)
        knows_device |= hardware_is_same(&lesson->situation.hardware, &asked->hardware);
    if (!knows_device)
        phrase_add(&text, "%sthe site was never searched on this GPU", *text.text ? "; " : "");
    return text;
}

bool confidence_is_refuted(struct foresight foresight, double time_us) {
    double interval = log(foresight.highest_us / foresight.time_us);
    return fabs(log(time_us / foresight.time_us)) > fmax(refuting_intervals * interval, least_refuting_gap);
}
