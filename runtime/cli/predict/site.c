/* gputune predict SITE NAME=VALUE...: each name is a size, a key, or a param that is to be held at that value. */
#include "cli/commands.h"
#include "cli/predict/answer.h"
#include "cli/predict/question.h"
#include "cli/show.h"
#include <math.h>
#include <string.h>

struct inquiry {
    const struct subject *subject;
    struct course course;
    struct situation asked;
    json_t *held; /* params and their values */
};

/* The value in a kind's "key NAME=VALUE", or null. */
static const char *key_value(const struct subject *subject, const struct pair *pair) {
    struct phrase lead = phrase_format("key %.300s=", pair->name.text);
    const char *found = strstr(subject->kind.text, lead.text);
    return found ? found + strlen(lead.text) : NULL;
}

static bool has_asked_keys(const struct question *question, const struct subject *subject) {
    for (const struct pair *pair = question->pairs; pair < question->pairs + question->pair_count; pair++) {
        const char *value = key_value(subject, pair);
        if (value && (strcspn(value, ",") != strlen(pair->text) || strncmp(value, pair->text, strlen(pair->text)) != 0))
            return false;
    }
    return true;
}

static struct phrase known_names(const struct inquiry *inquiry) {
    const struct situation *latest = &inquiry->course.lessons.items->situation;
    struct phrase names = {"its sizes are"};
    for (unsigned at = 0; at < latest->size_count; at++)
        phrase_add(&names, "%s %s", at ? "," : "", latest->sizes[at].name);
    for (unsigned at = 0; at < inquiry->course.space.param_count; at++)
        phrase_add(&names, "%s %s", at ? "," : "; its params", inquiry->course.params[at].name);
    return names;
}

static int hold_param(struct inquiry *inquiry, const struct pair *pair, const json_t *values) {
    for (size_t at = 0; at < json_array_size(values); at++) {
        json_t *value = json_array_get(values, at);
        if (json_is_integer(value) ? json_number_value(value) == pair->number
                                   : !strcmp(json_string_value(value) ?: "", pair->text))
            return json_object_set(inquiry->held, pair->name.text, value) ? command_fail(1, "out of memory") : 0;
    }
    return command_fail(1, "'%s' is not among the values of the param %s", pair->text, pair->name.text);
}

static int read_pair(struct inquiry *inquiry, const struct pair *pair) {
    const char *name = pair->name.text;
    const json_t *values = json_object_get(inquiry->subject->params, name);
    struct size_range range = lessons_range(&inquiry->course.lessons, name);
    if (values)
        return hold_param(inquiry, pair, values);
    if (range.least > range.most)
        return key_value(inquiry->subject, pair)
                   ? 0
                   : command_fail(1, "%s has nothing named '%s'; %s", inquiry->subject->site.text, name,
                                  known_names(inquiry).text);
    if (!(fabs(pair->number) < 0x1p64))
        return command_fail(EXIT_USAGE, "%s takes a number such as 4096 or 2e6, not '%s'", name, pair->text);
    situation_add_size(&inquiry->asked, name, pair->number);
    return 0;
}

static int require_a_size(const struct inquiry *inquiry) {
    const struct situation *latest = &inquiry->course.lessons.items->situation;
    for (unsigned at = inquiry->asked.size_count ? 0 : latest->size_count; at--;) {
        struct size_range range = lessons_range(&inquiry->course.lessons, latest->sizes[at].name);
        if (range.least < range.most)
            return command_fail(EXIT_USAGE, "%s was searched at several sizes, so give one, such as %s=%.0f; %s",
                                inquiry->subject->site.text, latest->sizes[at].name, latest->sizes[at].value,
                                known_names(inquiry).text);
    }
    return 0;
}

static bool has_held_values(const struct inquiry *inquiry, size_t point) {
    json_t *config = space_config(&inquiry->course.space, point), *value;
    const char *name;
    bool has_all = true;
    json_object_foreach (inquiry->held, name, value)
        has_all &= json_equal(value, json_object_get(config, name));
    json_decref(config);
    return has_all;
}

/* Only the program knows its requirements, so a variant that never ran is chosen only if it is named in full. */
static bool choose_point(const struct inquiry *inquiry, const struct predictor *predictor, size_t *point) {
    for (size_t rank = 0; predictor_ranked(predictor, rank, point); rank++)
        if (has_held_values(inquiry, *point))
            return true;
    return space_find(&inquiry->course.space, inquiry->held, point) && predictor_knows(predictor, *point);
}

static int infer(struct inquiry *inquiry, struct store *store, json_t *answers) {
    struct course *course = &inquiry->course;
    size_t point;
    bool is_filled = lessons_sort(&course->lessons, &inquiry->asked) && course_fill(course, store, MOST_LESSONS);
    struct predictor *predictor =
        is_filled ? predictor_create(&course->space, &course->lessons, &inquiry->asked) : NULL;
    int status = 0;
    if (!predictor)
        status = command_fail(1, "the store has no times for %s", subject_title(inquiry->subject).text);
    else if (!choose_point(inquiry, predictor, &point))
        status = command_fail(1, "no variant of %s with %s has ever passed", subject_title(inquiry->subject).text,
                              config_label(inquiry->held).text);
    else if (json_array_append_new(answers, answer_of(inquiry->subject, course, predictor, &inquiry->asked, point)))
        status = command_fail(1, "out of memory");
    predictor_destroy(predictor);
    return status;
}

static int inquire(const struct question *question, const struct subject *subject, const struct hardware *device,
                   json_t *answers) {
    struct inquiry inquiry = {.subject = subject, .held = json_object()};
    int status = 0;
    if (course_open(&inquiry.course, question->store, subject))
        inquiry.asked.hardware = *device->name ? *device : inquiry.course.lessons.items->situation.hardware;
    else
        status = command_fail(1, "what the store holds for %s cannot be read", subject_title(subject).text);
    for (size_t at = 0; !status && at < question->pair_count; at++)
        status = read_pair(&inquiry, &question->pairs[at]);
    status = status ?: require_a_size(&inquiry) ?: infer(&inquiry, question->store, answers);
    course_destroy(&inquiry.course);
    json_decref(inquiry.held);
    return status;
}

static void show_answers(json_t *answers, bool as_json) {
    json_t *document = json_pack("{sO}", "predictions", answers);
    if (as_json)
        show_json(document);
    for (size_t at = 0; !as_json && at < json_array_size(answers); at++) {
        fputs(at ? "\n" : "", stdout);
        answer_show(json_array_get(answers, at));
    }
    json_decref(document);
}

int predict_site(const struct question *question, const struct hardware *device) {
    subject_list subjects = store_subjects(question->store);
    json_t *answers = json_array();
    int status = subjects_require(&subjects, question->site);
    LIST_EACH (subject, subjects)
        if (!status && !strcmp(subject->site.text, question->site) && has_asked_keys(question, subject))
            status = inquire(question, subject, device, answers);
    if (!status && !json_array_size(answers))
        status =
            command_fail(1, "%s was never searched with these keys, and no model reaches across keys", question->site);
    if (!status)
        show_answers(answers, question->as_json);
    json_decref(answers);
    subjects_destroy(&subjects);
    return status;
}
