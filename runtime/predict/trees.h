/* A sum of decision trees, in each of which all the nodes of a level ask the same question. */
#pragma once

enum { TREE_COUNT = 120, TREE_DEPTH = 4, TREE_LEAVES = 1 << TREE_DEPTH };

struct tree {
    unsigned char inputs[TREE_DEPTH];
    float thresholds[TREE_DEPTH];
    float leaves[TREE_LEAVES];
};

struct forest {
    struct tree trees[TREE_COUNT];
};

/* Bit n of the leaf's number says whether level n's input is above its threshold. */
unsigned tree_leaf(const struct tree *tree, const float *inputs);
float forest_predict(const struct forest *forest, const float *inputs);
