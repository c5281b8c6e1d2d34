#include "predict/trees.h"

unsigned tree_leaf(const struct tree *tree, const float *inputs) {
    unsigned leaf = 0;
    for (unsigned level = 0; level < TREE_DEPTH; level++)
        leaf |= (unsigned)(inputs[tree->inputs[level]] > tree->thresholds[level]) << level;
    return leaf;
}

float forest_predict(const struct forest *forest, const float *inputs) {
    float sum = 0;
    for (const struct tree *tree = forest->trees; tree < forest->trees + TREE_COUNT; tree++)
        sum += tree->leaves[tree_leaf(tree, inputs)];
    return sum;
}
