/* gputune-trainer: learns the model of blocks, and prints it as the initializer that the runtime is built with. */
#include "trainer/training.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "usage: gputune-trainer BLOCKS.csv > MODEL.inc\n"
                            "       gputune-trainer --evaluate BLOCKS.csv [TEST_BLOCKS.csv]\n";

static void print_tree(const struct tree *tree) {
    for (unsigned level = 0; level < TREE_DEPTH; level++)
        printf("%s%u", level ? "," : "{{", tree->inputs[level]);
    for (unsigned level = 0; level < TREE_DEPTH; level++)
        printf("%s%.9g", level ? "," : "},{", tree->thresholds[level]);
    for (unsigned leaf = 0; leaf < TREE_LEAVES; leaf++)
        printf("%s%g", leaf ? "," : "},{", tree->leaves[leaf] + 0.0); /* never -0 */
    puts("}},");
}

static void print_forest(const char *name, const struct forest *forest) {
    printf(".%s = {{\n", name);
    for (const struct tree *tree = forest->trees; tree < forest->trees + TREE_COUNT; tree++)
        print_tree(tree);
    puts("}},");
}

static bool print_model(const example_list *examples) {
    static struct block_model model;
    if (!train(&model, examples, ""))
        return false;
    puts("/* Written by `make block-model`. */");
    print_forest("slowdown", &model.slowdown);
    print_forest("occupancy", &model.occupancy);
    return true;
}

int main(int count, char **words) {
    bool evaluates = count > 1 && !strcmp(words[1], "--evaluate");
    if (evaluates ? count != 3 && count != 4 : count != 2 || *words[1] == '-') {
        fputs(usage, stderr);
        return 2;
    }
    example_list examples = {0}, tests = {0};
    bool is_read =
        examples_read(words[1 + evaluates], &examples) && (!evaluates || examples_read(words[count - 1], &tests));
    bool is_done =
        is_read && (evaluates ? print_cross_validation(&examples, &tests) : print_model(&examples)) && !fflush(stdout);
    if (is_read && !is_done)
        perror("gputune-trainer");
    free(examples.items);
    free(tests.items);
    return !is_done;
}
