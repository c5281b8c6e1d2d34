/* The searches that a site's model learns from. A predicted decision is none, or the model would learn from itself. */
#pragma once
#include "predict/lesson.h"
#include "store/store.h"

/* A site's code, with one instance of its template and one value of each key. */
struct subject {
    struct digest kin, space;
    struct phrase site, kind;
    json_t *params; /* the names and their lists of values, as the latest search had them */
};

typedef LIST(struct subject) subject_list;

/* Of each site and kind, the code that was searched last. */
subject_list store_subjects(struct store *store);
void subjects_destroy(subject_list *subjects);

/* The latest lessons, without their samples. In a large space, one of other values or requirements counts as
 * unfinished; in a small one, what it lacks can simply be tried. */
lesson_list store_lessons(struct store *store, struct digest kin, const struct space *space, struct digest space_key);
/* Adds the results that are points of the space: of very many, the fastest and a sample of the rest. False for lack of
 * memory. */
bool store_fill_lesson(struct store *store, const struct space *space, struct lesson *lesson);
/* A list of situations, one for each GPU that has taught a lesson, from the latest back. It has no samples. */
lesson_list store_devices(struct store *store);

/* Within the transaction that stores the record's decision. */
bool lesson_insert(struct store *store, const struct store_keys *keys, const struct record *record);
