#include "tuner/advice.h"

#include "predict/block_model.h"
#include "search/stop.h"
#include "store/lessons.h"
#include <math.h>

/* A shape's own earlier trials reach its search directly, and a retune is not to believe them. */
static void recall_lessons(const struct tuning *tuning, struct advice *advice) {
    const struct record *record = tuning->record;
    lesson_list *lessons = &advice->lessons;
    size_t kept = 0;
    *lessons = store_lessons(tuning->store, tuning->keys.kin, &record->space, tuning->keys.space);
    LIST_EACH (lesson, *lessons)
        if (!digest_equal(lesson->context, tuning->keys.context))
            lessons->items[kept++] = *lesson;
    lessons->count = kept;
    bool has_memory = kept && lessons_sort(lessons, &record->situation);
    for (size_t at = 0; has_memory && at < kept && at < MOST_LESSONS; at++)
        has_memory = store_fill_lesson(tuning->store, &record->space, &lessons->items[at]);
    if (has_memory)
        advice->predictor = predictor_create(&record->space, lessons, &record->situation);
}

static void add_opening(struct advice *advice, size_t point) {
    bool is_new = point != POINT_ORIGINAL;
    for (size_t at = 0; at < advice->opening_count; at++)
        is_new &= advice->openings[at] != point;
    if (is_new && advice->opening_count < MOST_OPENINGS)
        advice->openings[advice->opening_count++] = point;
}

/* The model's choice is a compromise among unlike GPUs, and this one may be much like one of them. */
static void open_with_lessons(const struct tuning *tuning, struct advice *advice) {
    const struct layout *layout = predictor_layout(advice->predictor);
    size_t point;
    if (predictor_ranked(advice->predictor, 0, &point))
        add_opening(advice, point);
    if (space_size(&tuning->record->space) <= LARGEST_SMALL_SPACE)
        return;
    for (size_t place = 0; place < layout->count; place++)
        add_opening(advice, lesson_best(layout->lessons[place]));
}

/* The params after the block's axes are counts to unroll by, and keep their first values. */
static void open_with_block(const struct tuning *tuning, struct advice *advice) {
    struct runner *runner = tuning->runner;
    struct record *record = tuning->record;
    const struct gputune_param *axes = record->space.params;
    size_t size = space_size(&record->space),
           stride = size / axes[0].value_count / axes[1].value_count / axes[2].value_count;
    struct block_launch launch = {.traits = runner->operations->read_traits(runner, POINT_ORIGINAL),
                                  .capacity = record->situation.hardware.capacity,
                                  .dimensions = 1 + (axes[1].value_count > 1) + (axes[2].value_count > 1)};
    double least = INFINITY;
    for (size_t point = 0; point < size; point += stride) {
        struct candidate candidate = runner->operations->examine(runner, point);
        if (candidate.status != STATUS_OK)
            continue;
        launch.block_x = (int)space_value(&record->space, point, 0)->number;
        launch.traits.of[TRAIT_BLOCKS] = (float)candidate.blocks;
        launch.traits.of[TRAIT_THREADS] = (float)candidate.threads;
        launch.traits.of[TRAIT_SHARED_BYTES] =
            (float)(candidate.resources.shared_bytes + candidate.dynamic_shared_bytes);
        struct block_forecast forecast = block_forecast(&shipped_block_model, &launch);
        if (forecast.slowdown < least)
            record->foresight = (struct foresight){.point = point, .occupancy = forecast.occupancy};
        least = fmin(least, forecast.slowdown);
    }
    if (isfinite(least))
        add_opening(advice, record->foresight.point);
}

struct advice advice_gather(const struct tuning *tuning) {
    struct runner *runner = tuning->runner;
    struct advice advice = {0};
    if (!runner->operations->situate)
        return advice;
    runner->operations->situate(runner, &tuning->record->situation);
    /* The models know only times. */
    if (!tuning->settings->predicts || tuning->metric)
        return advice;
    recall_lessons(tuning, &advice);
    if (advice.predictor)
        open_with_lessons(tuning, &advice);
    else if (runner->operations->read_traits && space_is_of_blocks(&tuning->record->space))
        open_with_block(tuning, &advice);
    return advice;
}

void advice_destroy(struct advice *advice) {
    predictor_destroy(advice->predictor);
    lessons_destroy(&advice->lessons);
}

static double expected_slowdown(void *predictor, size_t point) {
    return predictor_slowdown(predictor, point).mean;
}

struct precedent advice_precedent(const struct advice *advice) {
    return (struct precedent){advice->predictor ? expected_slowdown : NULL, advice->predictor};
}
