/* Where lessons lie around the situation asked about. Each size of that situation that differs anywhere is an axis, on
 * a logarithmic scale; a size that it does not name is ignored. */
#pragma once
#include "predict/kriging.h"
#include "predict/lesson.h"

/* Each table has only its lower half, and the place after the lessons is the situation asked about. */
struct layout {
    const struct lesson *lessons[MOST_LESSONS]; /* from the nearest on */
    size_t count;
    double size_distances[MOST_LESSONS + 1][MOST_LESSONS + 1];
    double device_distances[MOST_LESSONS + 1][MOST_LESSONS + 1];
    double products[MOST_LESSONS + 1][MOST_LESSONS + 1]; /* of two places' offsets from the one asked about */
};

/* Puts the nearest first. False for lack of memory. */
bool lessons_sort(lesson_list *lessons, const struct situation *asked);
/* Of the first MOST_LESSONS lessons that have a time. */
void layout_build(struct layout *layout, const lesson_list *lessons, const struct situation *asked);
/* Of the quirks of single sizes, which no neighbour foretells but a like GPU repeats. */
double layout_quirk_correlation(const struct layout *layout, size_t later, size_t earlier);
double layout_distance(const struct layout *layout, size_t later, size_t earlier);

struct size_range {
    double least, most;
};

/* Of the lessons that have the size. Without any, the least is above the most. */
struct size_range lessons_range(const lesson_list *lessons, const char *name);
/* How far the value lies outside the range, in widths of the range. */
double size_range_excess(struct size_range range, double value);
