#include "cli/compare.h"

#include "cli/page.h"
#include "cli/show.h"
#include "core/record.h"
#include "log/console.h"
#include "log/reading.h"
#include <string.h>

enum { TITLE_WIDTH = 14, CELL_WIDTH = 26, CHANGES_SHOWN = 8 };

/* Entries pair up by the first of these that they share. Lines move as a file is edited, so they do not count. */
enum likeness { SAME_SHAPE_AND_DEVICE, SAME_SHAPE, SAME_NAME, LIKENESS_COUNT };

static struct phrase key_of(const json_t *entry, enum likeness likeness) {
    struct digest digest = {0};
    digest_add_text(&digest, field_text(entry, "name"));
    digest_add_text(&digest, likeness <= SAME_SHAPE ? field_text(entry, "shape") : "");
    digest_add_text(&digest, likeness == SAME_SHAPE_AND_DEVICE ? field_text(entry, "device") : "");
    return phrase_format("%llx", (unsigned long long)digest.low);
}

/* Moves entries from `rest` to their places in `partners`, leaving null behind. Equal ones pair up in order. */
static void pair_by(enum likeness likeness, const json_t *entries, json_t *partners, json_t *rest) {
    json_t *waiting = json_object(), *entry;
    size_t index;
    for (index = json_array_size(rest); index--;) {
        struct phrase key = key_of(json_array_get(rest, index), likeness);
        if (!json_object_get(waiting, key.text))
            json_object_set_new(waiting, key.text, json_array());
        if (json_is_object(json_array_get(rest, index)))
            json_array_append_new(json_object_get(waiting, key.text), json_integer((json_int_t)index));
    }
    json_array_foreach (entries, index, entry) {
        json_t *places = json_object_get(waiting, key_of(entry, likeness).text);
        if (!json_array_size(places) || json_is_object(json_array_get(partners, index)))
            continue;
        size_t last = json_array_size(places) - 1, place = json_integer_value(json_array_get(places, last));
        json_array_set(partners, index, json_array_get(rest, place));
        json_array_set_new(rest, place, json_null());
        json_array_remove(places, last);
    }
    json_decref(waiting);
}

/* Texts too long for a column get a line each. */
static void show_row(const char *title, const char *first, const char *second, const char *remark) {
    struct phrase lead = phrase_format("  %s ", page_cell(title, TITLE_WIDTH).text);
    if (!*first && !*second)
        return;
    if (strlen(first) <= CELL_WIDTH && strlen(second) <= CELL_WIDTH)
        return page_line(lead.text, "%s %s%s", page_cell(*first ? first : "-", CELL_WIDTH).text,
                         *remark   ? page_cell(second, CELL_WIDTH / 2).text
                         : *second ? second
                                   : "-",
                         remark);
    page_line(lead.text, "%s: %s", strcmp(first, second) != 0 ? "A" : "both", *first ? first : "-");
    if (strcmp(first, second) != 0)
        page_line(phrase_format("  %*s ", TITLE_WIDTH, "").text, "B: %s", *second ? second : "-");
}

static void show_field(const char *title, const json_t *first, const json_t *second, const char *name) {
    show_row(title, field_text(first, name), field_text(second, name), "");
}

static void show_times(const char *role, const json_t *first, const json_t *second) {
    double first_us = entry_time_us(first, role), second_us = entry_time_us(second, role);
    show_row(role, first_us > 0 ? time_text(first_us).text : "", second_us > 0 ? time_text(second_us).text : "",
             first_us > 0 && second_us > 0 ? phrase_format("%.2fx as fast as A", first_us / second_us).text : "");
}

static struct phrase gain_of(const json_t *entry) {
    return entry_time_us(entry, "best") > 0
               ? phrase_format("%.2fx", entry_time_us(entry, "original") / entry_time_us(entry, "best"))
               : (struct phrase){""};
}

static json_t *variants_by_label(const json_t *entry) {
    json_t *all = json_object(), *variant;
    size_t index;
    json_array_foreach (json_object_get(entry, "variants"), index, variant)
        json_object_set(all, config_label(json_object_get(variant, "config")).text, variant);
    return all;
}

/* What it would cost to carry one run's winner over to the other. */
static void show_carried(const char *title, const json_t *from, const json_t *to, const json_t *variants) {
    struct phrase label = config_label(entry_best_config(from)), lead = phrase_format("  %-*s ", TITLE_WIDTH, title);
    const json_t *variant = json_object_get(variants, label.text), *original = json_object_get(to, "original");
    if (!variant && json_equal(entry_best_config(from), json_object_get(original, "config")))
        variant = original;
    double time_us = field_number(variant, "time_us"), best_us = entry_time_us(to, "best");
    if (entry_time_us(from, "best") <= 0 || best_us <= 0 || json_equal(entry_best_config(from), entry_best_config(to)))
        return;
    if (time_us > 0)
        page_line(lead.text, "%s, which is %.2fx the best there", time_text(time_us).text, time_us / best_us);
    else
        page_line(lead.text, "%s", variant ? field_text(variant, "status") : "not tried");
}

static void show_changed_statuses(json_t *first, const json_t *second) {
    struct phrase lead = phrase_format("  %-*s ", TITLE_WIDTH, "status differs");
    const char *label;
    json_t *variant;
    size_t count = 0;
    json_object_foreach (first, label, variant) {
        const char *here = field_text(variant, "status"), *there = field_text(json_object_get(second, label), "status");
        if (!*there || !strcmp(here, there) || count++ >= CHANGES_SHOWN)
            continue;
        page_line(lead.text, "%s: %s in A, %s in B", label, here, there);
        lead = phrase_format("  %*s ", TITLE_WIDTH, "");
    }
    if (count > CHANGES_SHOWN)
        page_line(lead.text, "and %zu more", count - CHANGES_SHOWN);
}

static void compare_entries(const json_t *first, const json_t *second) {
    json_t *first_variants = variants_by_label(first), *second_variants = variants_by_label(second);
    putchar('\n');
    page_styled(STYLE_HEADING, "", "%s", site_title(second).text);
    show_row("", "A", "B", "");
    show_field("device", first, second, "device");
    show_field("shape", first, second, "shape");
    show_field("decision", first, second, "decision");
    show_field("reason", first, second, "reason");
    show_row("winner", config_label(entry_best_config(first)).text, config_label(entry_best_config(second)).text, "");
    show_times("original", first, second);
    show_times("best", first, second);
    show_row("gain", gain_of(first).text, gain_of(second).text, "");
    show_field("limited by", first, second, "bottleneck");
    show_carried("A's best in B", first, second, second_variants);
    show_carried("B's best in A", second, first, first_variants);
    show_changed_statuses(first_variants, second_variants);
    json_decref(first_variants);
    json_decref(second_variants);
}

static void show_lone(const char *lead, const json_t *entry) {
    putchar('\n');
    page_line(lead, "%s%s%s", site_title(entry).text, *field_text(entry, "shape") ? "; " : "",
              field_text(entry, "shape"));
}

void compare_runs(const json_t *first, const json_t *second) {
    const json_t *entries = json_object_get(first, "sites"), *entry;
    json_t *partners = json_array(), *rest = json_copy(json_object_get(second, "sites"));
    size_t index;
    page_line("A: ", "run of %s at %s", field_text(first, "program"), field_text(first, "started"));
    page_line("B: ", "run of %s at %s", field_text(second, "program"), field_text(second, "started"));
    json_array_foreach (entries, index, entry)
        json_array_append_new(partners, json_null());
    for (enum likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++)
        pair_by(likeness, entries, partners, rest);
    json_array_foreach (entries, index, entry) {
        if (json_is_object(json_array_get(partners, index)))
            compare_entries(entry, json_array_get(partners, index));
        else
            show_lone("Only in A: ", entry);
    }
    json_array_foreach (rest, index, entry)
        if (json_is_object(entry))
            show_lone("Only in B: ", entry);
    json_decref(partners);
    json_decref(rest);
}
