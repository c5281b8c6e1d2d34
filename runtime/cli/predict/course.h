/* All that the store has taught about one subject, with the space that its points belong to. */
#pragma once
#include "store/lessons.h"

struct course {
    struct gputune_param params[GPUTUNE_MOST_PARAMS];
    struct gputune_value original_values[GPUTUNE_MOST_PARAMS]; /* all absent */
    struct space space;
    lesson_list lessons;
};

/* Borrows the subject's names. False for lack of memory, or if its params are damaged. Destroy it either way. */
bool course_open(struct course *course, struct store *store, const struct subject *subject);
/* Reads the samples of the first lessons. False for lack of memory. */
bool course_fill(struct course *course, struct store *store, size_t most_lessons);
void course_destroy(struct course *course);
/* "matmul, T = float" */
struct phrase subject_title(const struct subject *subject);
/* Fails, with an exit status, unless there is a subject: of this site, if that is not null. */
int subjects_require(const subject_list *subjects, const char *site);
