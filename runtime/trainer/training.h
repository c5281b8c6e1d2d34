#pragma once
#include "trainer/examples.h"

/* From all examples but those of the kernel `left_out`, which may be empty. False for lack of memory. */
bool train(struct block_model *model, const example_list *examples, const char *left_out);
/* Prints how models that learned from `examples` do on each kernel of `tests`, which they have never seen. */
bool print_cross_validation(const example_list *examples, const example_list *tests);
