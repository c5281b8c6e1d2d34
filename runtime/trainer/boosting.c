/* Each tree is grown a level at a time, by the question that best explains what the earlier trees have left. */
#include "trainer/boosting.h"

#include "core/statistics.h"
#include <math.h>

enum { BINS = 16, MOST_SAMPLED = 4096 };
/* There are many rows but few kernels, so a leaf is held towards zero as if by this many more rows. */
static const double learning_rate = 0.1, damping_rows = 20;

struct thresholds {
    float of[BLOCK_INPUTS][BINS - 1];
};

struct total {
    double sum, count;
};

/* At even steps through the input's sorted values. */
static void choose_thresholds(const struct boosting_row *rows, size_t count, unsigned input, float *thresholds) {
    double values[MOST_SAMPLED] = {0};
    size_t sampled = 0;
    for (size_t at = 0; at < count; at += 1 + count / MOST_SAMPLED)
        values[sampled++] = rows[at].inputs[input];
    numbers_sort(values, sampled);
    for (unsigned bin = 0; bin < BINS - 1; bin++)
        thresholds[bin] = (float)values[bin * sampled / (BINS - 1)];
}

static double worth(struct total total) {
    return total.sum * total.sum / (total.count + damping_rows);
}

/* Adds to `gains`, for each threshold, the worth of both parts of one leaf. */
static void add_gains(const struct total *bins, double *gains) {
    struct total all = {0}, below = {0};
    for (unsigned bin = 0; bin < BINS; bin++)
        all = (struct total){all.sum + bins[bin].sum, all.count + bins[bin].count};
    for (unsigned bin = 0; bin < BINS - 1; bin++) {
        below = (struct total){below.sum + bins[bin].sum, below.count + bins[bin].count};
        gains[bin] += worth(below) + worth((struct total){all.sum - below.sum, all.count - below.count});
    }
}

static void grow_level(struct tree *tree, unsigned level, const struct thresholds *thresholds,
                       struct boosting_row *rows, size_t count) {
    struct total totals[BLOCK_INPUTS][TREE_LEAVES / 2][BINS] = {0};
    double best = -1;
    for (const struct boosting_row *row = rows; row < rows + count; row++) {
        for (unsigned input = 0; input < BLOCK_INPUTS; input++) {
            totals[input][row->leaf][row->bins[input]].sum += row->residual;
            totals[input][row->leaf][row->bins[input]].count++;
        }
    }
    for (unsigned input = 0; input < BLOCK_INPUTS; input++) {
        double gains[BINS - 1] = {0};
        for (unsigned leaf = 0; leaf < 1U << level; leaf++)
            add_gains(totals[input][leaf], gains);
        for (unsigned bin = 0; bin < BINS - 1; bin++) {
            /* Rounding must not choose between questions that divide the rows alike. */
            if (gains[bin] <= best * (1 + 1e-9))
                continue;
            best = gains[bin];
            tree->inputs[level] = (unsigned char)input;
            tree->thresholds[level] = thresholds->of[input][bin];
        }
    }
    for (struct boosting_row *row = rows; row < rows + count; row++)
        row->leaf |= (unsigned)(row->inputs[tree->inputs[level]] > tree->thresholds[level]) << level;
}

static void grow_tree(struct tree *tree, const struct thresholds *thresholds, struct boosting_row *rows, size_t count) {
    const double grain = 1e-4; /* keeps the model's text short */
    struct total totals[TREE_LEAVES] = {0};
    for (struct boosting_row *row = rows; row < rows + count; row++)
        row->leaf = 0;
    for (unsigned level = 0; level < TREE_DEPTH; level++)
        grow_level(tree, level, thresholds, rows, count);
    for (const struct boosting_row *row = rows; row < rows + count; row++) {
        totals[row->leaf].sum += row->residual;
        totals[row->leaf].count++;
    }
    for (unsigned leaf = 0; leaf < TREE_LEAVES; leaf++)
        tree->leaves[leaf] =
            (float)(grain * round(learning_rate * totals[leaf].sum / (totals[leaf].count + damping_rows) / grain));
    for (struct boosting_row *row = rows; row < rows + count; row++)
        row->residual -= tree->leaves[row->leaf];
}

void boost(struct forest *forest, struct boosting_row *rows, size_t count) {
    struct thresholds thresholds;
    for (unsigned input = 0; input < BLOCK_INPUTS; input++) {
        choose_thresholds(rows, count, input, thresholds.of[input]);
        for (struct boosting_row *row = rows; row < rows + count; row++) {
            row->bins[input] = 0;
            while (row->bins[input] < BINS - 1 && row->inputs[input] > thresholds.of[input][row->bins[input]])
                row->bins[input]++;
        }
    }
    for (struct tree *tree = forest->trees; tree < forest->trees + TREE_COUNT; tree++)
        grow_tree(tree, &thresholds, rows, count);
}
