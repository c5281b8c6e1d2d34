#include "cli/testing/outcomes.h"

#include "system/files.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void outcomes_add(outcome_list *outcomes, enum verdict verdict, const char *kernel, const char *name,
                  const char *message, double seconds) {
    struct outcome *outcome = LIST_ADD(*outcomes);
    if (!outcome)
        abort();
    *outcome = (struct outcome){verdict, strdup(kernel), strdup(name), strdup(message), seconds};
}

static void drop_last(outcome_list *outcomes) {
    struct outcome *last = &outcomes->items[--outcomes->count];
    free(last->kernel);
    free(last->name);
    free(last->message);
}

/* Tabs separate its verdict, kernel, case, seconds and message. A case that has begun is told again when it ends. */
static void take_record(outcome_list *outcomes, char *line) {
    static const char *const words[] = {"ok", "FAILED", "skipped", "broken", "begun"};
    const char *word = strsep(&line, "\t"), *kernel = strsep(&line, "\t"), *name = strsep(&line, "\t");
    const char *seconds = strsep(&line, "\t");
    for (enum verdict verdict = 0; line && verdict < COUNT_OF(words); verdict++) {
        if (strcmp(word, words[verdict]) != 0)
            continue;
        if (outcomes->count && outcomes->items[outcomes->count - 1].verdict == VERDICT_BEGUN)
            drop_last(outcomes);
        outcomes_add(outcomes, verdict, kernel, name, line, strtod(seconds, NULL));
    }
}

void outcomes_take_records(outcome_list *outcomes, const char *path) {
    struct contents records = contents_read(path);
    for (char *rest = records.bytes; rest;)
        take_record(outcomes, strsep(&rest, "\n"));
    free(records.bytes);
    unlink(path);
}

size_t outcomes_count(outcome_list outcomes, size_t first, enum verdict verdict) {
    size_t count = 0;
    for (size_t index = first; index < outcomes.count; index++)
        count += outcomes.items[index].verdict == verdict;
    return count;
}

size_t outcomes_count_setbacks(outcome_list outcomes, size_t first) {
    return outcomes_count(outcomes, first, VERDICT_FAILED) + outcomes_count(outcomes, first, VERDICT_BROKEN);
}

void outcomes_free(outcome_list *outcomes) {
    while (outcomes->count)
        drop_last(outcomes);
    free(outcomes->items);
}
