/* gputune predict --evaluate: a table for each way of leaving lessons out, with a row for each subject. */
#include "cli/commands.h"
#include "cli/page.h"
#include "cli/predict/course.h"
#include "cli/predict/question.h"
#include "cli/show.h"
#include "log/reading.h"
#include "predict/evaluation.h"
#include <math.h>
#include <string.h>

static const char *const table_names[LEFT_OUT_COUNT] = {"sizes", "devices"};
static const char *const table_titles[LEFT_OUT_COUNT] = {"Each size left out, on every GPU", "Each GPU left out"};

/* json_real gives null for NaN. */
static json_t *figure(double number) {
    return json_real(number) ?: json_null();
}

static json_t *row_of(const char *title, struct evaluation *evaluation) {
    return json_pack(
        "{so sI so so so so so sI so}", "site", json_from_bytes(title), "shapes", (json_int_t)evaluation->model.choices,
        "time_error", figure(tally_median_error(&evaluation->model)), "nearest_time_error",
        figure(tally_median_error(&evaluation->nearest)), "loss", figure(tally_loss(&evaluation->model)),
        "nearest_loss", figure(tally_loss(&evaluation->nearest)), "held",
        figure((double)evaluation->held / (double)evaluation->model.errors.count), "confident_shapes",
        (json_int_t)evaluation->confident.choices, "confident_loss", figure(tally_loss(&evaluation->confident)));
}

static bool add_subject(const struct question *question, const struct subject *subject, const char *device,
                        json_t *tables, struct evaluation *totals) {
    struct course course;
    bool is_whole = course_open(&course, question->store, subject) && course_fill(&course, question->store, SIZE_MAX);
    for (enum left_out left_out = 0; is_whole && left_out < LEFT_OUT_COUNT; left_out++) {
        struct evaluation own = {0};
        is_whole = evaluation_add(&own, &course.space, &course.lessons, left_out, device) &&
                   evaluation_merge(&totals[left_out], &own);
        if (own.model.choices)
            json_array_append_new(json_object_get(json_object_get(tables, table_names[left_out]), "sites"),
                                  row_of(subject_title(subject).text, &own));
        evaluation_destroy(&own);
    }
    course_destroy(&course);
    return is_whole;
}

static struct phrase percent(const json_t *row, const char *name) {
    return json_is_number(json_object_get(row, name)) ? phrase_format("%.1f%%", 100 * field_number(row, name))
                                                      : phrase_format("-");
}

static void show_row(const json_t *row) {
    printf("%s%6.0f%8s%9s%8s%9s%8s%7.0f%7s\n", page_cell(field_text(row, "site"), 18).text, field_number(row, "shapes"),
           percent(row, "time_error").text, percent(row, "nearest_time_error").text, percent(row, "loss").text,
           percent(row, "nearest_loss").text, percent(row, "held").text, field_number(row, "confident_shapes"),
           percent(row, "confident_loss").text);
}

static void show_table(const json_t *table, const char *title) {
    const json_t *rows = json_object_get(table, "sites");
    if (!json_array_size(rows))
        return;
    page_styled(STYLE_HEADING, "", "%s", title);
    printf("%41s%17s%8s%14s\n", "time error", "loss", "", "confident");
    printf("%-18s%6s%8s%9s%8s%9s%8s%7s%7s\n", "site", "shapes", "model", "nearest", "model", "nearest", "held",
           "shapes", "loss");
    for (size_t at = 0; at < json_array_size(rows); at++)
        show_row(json_array_get(rows, at));
    if (json_array_size(rows) > 1)
        show_row(json_object_get(table, "all"));
    puts("");
}

static void show_tables(const json_t *tables) {
    for (enum left_out left_out = 0; left_out < LEFT_OUT_COUNT; left_out++)
        show_table(json_object_get(tables, table_names[left_out]), table_titles[left_out]);
    page_line("time error  ", "the median over all variants");
    page_line("loss        ", "how much slower the choice is than the best (geometric mean)");
    page_line("nearest     ", "the nearest stored shape's times and winner, as they are");
    page_line("held        ", "times inside the model's interval, which should be 90%%");
    page_line("confident   ", "where a run would not have searched");
}

int predict_evaluate(const struct question *question, const struct hardware *device) {
    subject_list subjects = store_subjects(question->store);
    struct evaluation totals[LEFT_OUT_COUNT] = {0};
    json_t *tables = json_pack("{s{s[]} s{s[]}}", table_names[0], "sites", table_names[1], "sites");
    size_t shapes = 0;
    int status = subjects_require(&subjects, question->site);
    LIST_EACH (subject, subjects)
        if (!status && (!question->site || !strcmp(subject->site.text, question->site)) &&
            !add_subject(question, subject, *device->name ? device->name : NULL, tables, totals))
            status = command_fail(1, "what the store holds for %s cannot be read", subject_title(subject).text);
    for (enum left_out left_out = 0; left_out < LEFT_OUT_COUNT; left_out++) {
        json_object_set_new(json_object_get(tables, table_names[left_out]), "all", row_of("all", &totals[left_out]));
        shapes += totals[left_out].model.choices;
        evaluation_destroy(&totals[left_out]);
    }
    if (!status && !shapes)
        status = command_fail(
            1, "nothing can be left out: that takes a site that was searched at two sizes, or on two GPUs%s%s",
            *device->name ? ", and on " : "", device->name);
    if (!status)
        (question->as_json ? show_json : show_tables)(tables);
    json_decref(tables);
    subjects_destroy(&subjects);
    return status;
}
