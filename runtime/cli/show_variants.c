/* The variants of one entry: those that work by speed, and the others by cause. */
#include "cli/show.h"

#include "cli/page.h"
#include "log/console.h"
#include "log/reading.h"
#include <stdlib.h>
#include <string.h>

enum { RANKED_SHOWN = 10, CAUSES_SHOWN = 4, VARIANTS_SHOWN = 3 };

static const char *const headings[STATUS_COUNT] = {
    [STATUS_WRONG] = "gave a wrong result",     [STATUS_CRASHED] = "crashed in a trial",
    [STATUS_TIMEOUT] = "took too long",         [STATUS_INFEASIBLE] = "cannot run",
    [STATUS_COMPILE_ERROR] = "did not compile", [STATUS_DUPLICATE] = "repeated another variant",
    [STATUS_SKIPPED] = "could not be tried",
};

static enum status status_of(const json_t *variant) {
    return status_named(field_text(variant, "status"));
}

static struct phrase label_of(const json_t *variant) {
    return config_label(json_object_get(variant, "config"));
}

static int by_time(const void *left, const void *right) {
    double first = field_number(*(json_t *const *)left, "time_us"),
           second = field_number(*(json_t *const *)right, "time_us");
    return (first > second) - (first < second);
}

static void show_rank(const json_t *entry, const json_t *variant) {
    const json_t *original = json_object_get(entry, "original"), *config = json_object_get(variant, "config");
    double time_us = field_number(variant, "time_us");
    const char *remark = *field_text(variant, "detail") ? "  (the original)" : "";
    if (json_equal(config, entry_best_config(entry)) && !*remark)
        remark = "  (the winner)";
    page_line(
        phrase_format("  %9s  %6.2fx  ", time_text(time_us).text, field_number(original, "time_us") / time_us).text,
        "%s%s", label_of(variant).text, remark);
}

void show_ranking(const json_t *entry, bool lists_all) {
    LIST(const json_t *) ranked = {0};
    const json_t *variant;
    size_t index;
    json_array_foreach (json_object_get(entry, "variants"), index, variant)
        if (status_of(variant) == STATUS_OK && field_number(variant, "time_us") > 0 && LIST_ADD(ranked))
            ranked.items[ranked.count - 1] = variant;
    if (!ranked.count)
        return;
    qsort(ranked.items, ranked.count, sizeof(const json_t *), by_time);
    printf("\n  %9s  %7s  %s\n", "time", "speed", "variant");
    for (index = 0; index < ranked.count && (lists_all || index < RANKED_SHOWN); index++)
        show_rank(entry, ranked.items[index]);
    if (index < ranked.count)
        page_line("  ", "and %zu slower (--all lists them)", ranked.count - index);
    free(ranked.items);
}

/* From each detail to the variants that have it. */
static json_t *group_by_cause(const json_t *entry, enum status status, size_t *count) {
    json_t *causes = json_object(), *variant;
    size_t index;
    json_array_foreach (json_object_get(entry, "variants"), index, variant) {
        const char *cause = field_text(variant, "detail");
        if (status_of(variant) != status)
            continue;
        if (!json_object_get(causes, cause))
            json_object_set_new(causes, cause, json_array());
        json_array_append(json_object_get(causes, cause), variant);
        ++*count;
    }
    return causes;
}

static void show_cause(const char *cause, const json_t *variants, bool lists_all) {
    size_t count = json_array_size(variants), index = 0;
    page_line("    ", "%s", cause);
    for (; index < count && (lists_all || index < VARIANTS_SHOWN); index++)
        page_line("      ", "%s", label_of(json_array_get(variants, index)).text);
    if (index < count)
        page_line("      ", "and %zu more", count - index);
}

static void show_causes(json_t *causes, bool lists_all) {
    const char *cause;
    json_t *variants;
    size_t shown = 0, hidden = 0;
    json_object_foreach (causes, cause, variants) {
        if (lists_all || shown++ < CAUSES_SHOWN)
            show_cause(cause, variants, lists_all);
        else
            hidden += json_array_size(variants);
    }
    if (hidden)
        page_line("    ", "and %zu with other details (--all lists them)", hidden);
}

void show_rejections(const json_t *entry, bool lists_all) {
    bool has_heading = false;
    for (enum status status = STATUS_OK + 1; status < STATUS_COUNT; status++) {
        size_t count = 0;
        json_t *causes = group_by_cause(entry, status, &count);
        if (count && !has_heading)
            puts("\n  Left out (the program uses no result of these):");
        has_heading |= count > 0;
        if (count)
            page_styled(status <= STATUS_TIMEOUT ? STYLE_BAD : STYLE_PLAIN, "  ", "%s %s",
                        count_text((double)count, "variant").text, headings[status]);
        show_causes(causes, lists_all);
        json_decref(causes);
    }
}
