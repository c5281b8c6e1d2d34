#include "cli/predict/answer.h"

#include "cli/page.h"
#include "cli/show.h"
#include "log/reading.h"
#include "predict/confidence.h"
#include <string.h>

static json_t *foresight_to_json(const struct space *space, struct foresight foresight, bool is_original) {
    return json_pack("{so sb sf sf sf}", "config",
                     foresight.point == POINT_ORIGINAL ? json_object() : space_config(space, foresight.point),
                     "is_original", (int)is_original, "time_us", foresight.time_us, "lowest_us", foresight.lowest_us,
                     "highest_us", foresight.highest_us);
}

/* The integer arguments that have varied and were not given. The launch's own sizes mostly follow from those. */
static json_t *sizes_left_open(const lesson_list *lessons, const struct situation *asked) {
    const struct situation *nearest = &lessons->items->situation;
    json_t *names = json_array();
    for (const struct size *size = nearest->sizes; size < nearest->sizes + nearest->size_count; size++) {
        struct size_range range = lessons_range(lessons, size->name);
        if (range.least < range.most && !situation_size(asked, size->name) && strcmp(size->name, SIZE_THREADS) != 0 &&
            strcmp(size->name, SIZE_BYTES) != 0)
            json_array_append_new(names, json_from_bytes(size->name));
    }
    return names;
}

/* Of a run, which holds no param and knows every size. */
static struct phrase doubt_of(const struct course *course, struct predictor *predictor, const struct situation *asked,
                              const json_t *open) {
    size_t choice = POINT_ORIGINAL;
    predictor_ranked(predictor, 0, &choice);
    return json_array_size(open) ? phrase_format("not every size is given")
                                 : confidence_doubt(predictor, &course->lessons, asked, choice);
}

json_t *answer_of(const struct subject *subject, struct course *course, struct predictor *predictor,
                  const struct situation *asked, size_t point) {
    json_t *open = sizes_left_open(&course->lessons, asked);
    const struct layout *layout = predictor_layout(predictor);
    bool is_original = point == layout->lessons[0]->original;
    return json_pack(
        "{so so so so so sI so so so}", "site", json_from_bytes(subject->site.text), "kind",
        json_from_bytes(subject->kind.text), "device", json_from_bytes(asked->hardware.name), "best",
        foresight_to_json(&course->space, predictor_foresee(predictor, point), is_original), "original",
        foresight_to_json(&course->space, predictor_foresee(predictor, layout->lessons[0]->original), true), "searches",
        (json_int_t)layout->count, "extrapolation",
        json_from_bytes(confidence_extrapolation(&course->lessons, asked).text), "doubt",
        json_from_bytes(doubt_of(course, predictor, asked, open).text), "not_given", open);
}

static struct phrase time_of(const json_t *foresight) {
    return interval_text(field_number(foresight, "time_us"), field_number(foresight, "lowest_us"),
                         field_number(foresight, "highest_us"));
}

void answer_show(const json_t *answer) {
    const json_t *best = json_object_get(answer, "best"), *open = json_object_get(answer, "not_given");
    const char *kind = field_text(answer, "kind"), *doubt = field_text(answer, "doubt"),
               *beyond = field_text(answer, "extrapolation");
    bool is_original = json_is_true(json_object_get(best, "is_original"));
    struct phrase names = {""};
    page_styled(STYLE_HEADING, "", "%s%s%s on %s", field_text(answer, "site"), *kind ? ", " : "", kind,
                field_text(answer, "device"));
    page_styled(STYLE_GOOD, "  best       ", "%s%s", config_label(json_object_get(best, "config")).text,
                is_original ? " (the original)" : "");
    page_line("  time       ", "%s; nine such intervals in ten hold", time_of(best).text);
    if (!is_original)
        page_line("  original   ", "%s", time_of(json_object_get(answer, "original")).text);
    page_line("  learned    ", "from %.0f search%s", field_number(answer, "searches"),
              field_number(answer, "searches") == 1 ? "" : "es");
    page_line("  confident  ", "%s%s", *doubt ? "no: " : "yes: a run would test one variant, and not search", doubt);
    if (*beyond)
        page_styled(STYLE_BAD, "  warning    ", "extrapolating: %s", beyond);
    for (size_t at = 0; at < json_array_size(open); at++)
        phrase_add(&names, "%s%s", list_separator(at, json_array_size(open)),
                   json_string_value(json_array_get(open, at)));
    if (*names.text)
        page_line("  not given  ", "%s, which varied too", names.text);
}
