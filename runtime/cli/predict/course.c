#include "cli/predict/course.h"

#include "cli/commands.h"
#include <stdlib.h>
#include <string.h>

static bool add_param(struct course *course, const char *name, const json_t *list) {
    size_t count = json_array_size(list);
    bool fits = count && course->space.param_count < GPUTUNE_MOST_PARAMS &&
                count <= GPUTUNE_MOST_POINTS / space_size(&course->space);
    struct gputune_value *values = fits ? calloc(count, sizeof *values) : NULL;
    if (!values)
        return false;
    for (size_t at = 0; at < count; at++)
        values[at] = value_from_json(json_array_get(list, at));
    course->params[course->space.param_count++] = (struct gputune_param){name, values, count, false};
    return true;
}

bool course_open(struct course *course, struct store *store, const struct subject *subject) {
    const char *name;
    json_t *list;
    *course = (struct course){.space = {course->params, 0, course->original_values}};
    json_object_foreach (subject->params, name, list)
        if (!add_param(course, name, list))
            return false;
    course->lessons = store_lessons(store, subject->kin, &course->space, subject->space);
    return course->space.param_count && course->lessons.count;
}

bool course_fill(struct course *course, struct store *store, size_t most_lessons) {
    for (size_t at = 0; at < course->lessons.count && at < most_lessons; at++)
        if (!store_fill_lesson(store, &course->space, &course->lessons.items[at]))
            return false;
    return true;
}

void course_destroy(struct course *course) {
    for (unsigned param = 0; param < course->space.param_count; param++)
        free((void *)course->params[param].values);
    lessons_destroy(&course->lessons);
}

struct phrase subject_title(const struct subject *subject) {
    return phrase_format("%.120s%s%.270s", subject->site.text, *subject->kind.text ? ", " : "", subject->kind.text);
}

int subjects_require(const subject_list *subjects, const char *site) {
    struct phrase names = {""};
    LIST_EACH (subject, *subjects) {
        if (!site || !strcmp(subject->site.text, site))
            return 0;
        if (subject == subjects->items || strcmp(subject->site.text, subject[-1].site.text) != 0)
            phrase_add(&names, "%s%s", *names.text ? ", " : "", subject->site.text);
    }
    return *names.text
               ? command_fail(1, "the store has no site '%s', only %s", site, names.text)
               : command_fail(
                     1, "the store has no search to learn from; run a program that gtpp has built, or set GPUTUNE_DIR");
}
