/* The original's counters beside the winner's. */
#include "cli/show.h"

#include "cli/counter_rows.h"
#include "cli/page.h"
#include "log/reading.h"

static void show_row(const char *title, const char *original, const char *winner) {
    printf("  %-28s %10s%*s\n", title, original, winner ? 11 : 0, winner ?: "");
}

void show_counters(const json_t *entry) {
    const json_t *original = json_object_get(entry, "original"), *best = json_object_get(entry, "best");
    bool has_winner = !json_equal(original, best), has_heading = false, is_profiled = false;
    for (const struct counter_row *row = counter_rows; row->title; row++) {
        if (!counter_tells(row, entry))
            continue;
        if (!has_heading) {
            putchar('\n');
            show_row("counters", "original", has_winner ? "winner" : NULL);
        }
        has_heading = true;
        is_profiled |= !row->key && counter_value(row, best) >= 0;
        show_row(row->title, counter_text(row, counter_value(row, original)).text,
                 has_winner ? counter_text(row, counter_value(row, best)).text : NULL);
    }
    if (*field_text(entry, "counters_note") && !is_profiled && field_number(best, "time_us") > 0) {
        putchar('\n');
        page_line("  No counters: ", "%s", field_text(entry, "counters_note"));
    }
}
