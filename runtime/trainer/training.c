#include "trainer/training.h"

#include "trainer/boosting.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OCCUPANCY_CLASSES = 10, USUAL_THREADS = 256, USUAL_WIDTH = 32 };
/* How slow a bad block is matters little, and would swamp the differences between good ones. */
static const double slowdown_width = 0.3;

static void train_forest(struct forest *forest, bool is_of_occupancy, const example_list *examples,
                         const char *left_out, struct boosting_row *rows) {
    size_t count = 0;
    LIST_EACH (example, *examples) {
        double bound = block_occupancy_bound(&example->launch);
        if (example->is_api_choice || !strcmp(example->kernel, left_out) ||
            (is_of_occupancy && !(example->occupancy && bound)))
            continue;
        block_inputs(&example->launch, rows[count].inputs);
        rows[count++].residual =
            is_of_occupancy ? example->occupancy / bound : slowdown_width * tanh(example->slowdown / slowdown_width);
    }
    boost(forest, rows, count);
}

bool train(struct block_model *model, const example_list *examples, const char *left_out) {
    struct boosting_row *rows = calloc(examples->count, sizeof *rows);
    if (!rows)
        return false;
    train_forest(&model->slowdown, false, examples, left_out, rows);
    train_forest(&model->occupancy, true, examples, left_out, rows);
    free(rows);
    return true;
}

enum chooser { BY_MODEL, BY_API, BY_HABIT, CHOOSERS };

struct scores {
    double contests, losses[CHOOSERS], worst[CHOOSERS], doublings[CHOOSERS];
    double counted, exact, adjacent, bound_exact, errors;
};

static int class_of(double occupancy) {
    return (int)fmin(occupancy * OCCUPANCY_CLASSES, OCCUPANCY_CLASSES - 1);
}

static void score_occupancy(struct scores *scores, const struct example *example, double forecast) {
    int truth = class_of(example->occupancy);
    scores->counted++;
    scores->exact += class_of(forecast) == truth;
    scores->adjacent += abs(class_of(forecast) - truth) <= 1;
    scores->bound_exact += class_of(block_occupancy_bound(&example->launch)) == truth;
    scores->errors += fabs(forecast - example->occupancy);
}

static bool is_habitual(const struct block_launch *launch) {
    return launch->traits.of[TRAIT_THREADS] == USUAL_THREADS &&
           (launch->dimensions == 1 || launch->block_x == USUAL_WIDTH);
}

static void score_contest(struct scores *scores, const struct block_model *model, const struct example *first,
                          const struct example *end) {
    const struct example *chosen[CHOOSERS] = {0}, *best = first;
    double least = INFINITY;
    for (const struct example *example = first; example < end; example++) {
        struct block_forecast forecast = block_forecast(model, &example->launch);
        best = example->time_us < best->time_us ? example : best;
        if (example->is_api_choice) {
            chosen[BY_API] = example;
            continue;
        }
        chosen[BY_MODEL] = forecast.slowdown < least ? example : chosen[BY_MODEL];
        chosen[BY_HABIT] = is_habitual(&example->launch) ? example : chosen[BY_HABIT];
        least = fmin(least, forecast.slowdown);
        if (example->occupancy)
            score_occupancy(scores, example, forecast.occupancy);
    }
    if (!chosen[BY_MODEL] || !chosen[BY_API] || !chosen[BY_HABIT])
        return;
    scores->contests++;
    for (enum chooser chooser = 0; chooser < CHOOSERS; chooser++) {
        scores->losses[chooser] += chosen[chooser]->slowdown;
        scores->worst[chooser] = fmax(scores->worst[chooser], chosen[chooser]->slowdown);
        scores->doublings[chooser] +=
            fabsf(log2f(chosen[chooser]->launch.traits.of[TRAIT_THREADS] / best->launch.traits.of[TRAIT_THREADS]));
    }
}

static void print_scores(const struct scores *scores) {
    static const char *const names[CHOOSERS] = {"the model", "the occupancy API", "always 256 threads"};
    printf("%.0f launches, each of a kernel left out\n%-20s%18s%10s%26s\n", scores->contests, "block chosen by",
           "slower than best", "at worst", "doublings from best size");
    for (enum chooser chooser = 0; chooser < CHOOSERS; chooser++)
        printf("%-20s%17.1f%%%9.0f%%%26.2f\n", names[chooser], 100 * expm1(scores->losses[chooser] / scores->contests),
               100 * expm1(scores->worst[chooser]), scores->doublings[chooser] / scores->contests);
    if (scores->counted)
        printf("occupancy of %.0f blocks: class right in %.1f%%, within one in %.1f%%, mean error %.1f points; the "
               "calculated bound's class is right in %.1f%%\n",
               scores->counted, 100 * scores->exact / scores->counted, 100 * scores->adjacent / scores->counted,
               100 * scores->errors / scores->counted, 100 * scores->bound_exact / scores->counted);
}

bool print_cross_validation(const example_list *examples, const example_list *tests) {
    static struct block_model model;
    struct scores scores = {0};
    for (size_t first = 0, end; first < tests->count; first = end) {
        const char *kernel = tests->items[first].kernel;
        end = examples_contest_end(tests, first);
        if ((!first || strcmp(kernel, tests->items[first - 1].kernel) != 0) && !train(&model, examples, kernel))
            return false;
        score_contest(&scores, &model, &tests->items[first], &tests->items[end]);
    }
    print_scores(&scores);
    return true;
}
