/* The original's counters beside the winner's. */
#include "cli/show.h"

#include "cli/page.h"
#include "core/list.h"
#include "core/metrics.h"

enum form { FORM_BYTES, FORM_COUNT, FORM_PERCENT, FORM_RATIO };

static const struct row {
    const char *title;
    enum form form;
    enum metric metric, divisor; /* the latter is METRIC_COUNT for none */
} rows[] = {
    {"DRAM read", FORM_BYTES, METRIC_DRAM_READ, METRIC_COUNT},
    {"DRAM written", FORM_BYTES, METRIC_DRAM_WRITTEN, METRIC_COUNT},
    {"DRAM bandwidth used", FORM_PERCENT, METRIC_DRAM_USE, METRIC_COUNT},
    {"L2 traffic", FORM_BYTES, METRIC_L2_BYTES, METRIC_COUNT},
    {"L2 hits", FORM_PERCENT, METRIC_L2_HITS, METRIC_COUNT},
    {"32-byte sectors per load", FORM_RATIO, METRIC_LOAD_SECTORS, METRIC_LOAD_REQUESTS},
    {"32-byte sectors per store", FORM_RATIO, METRIC_STORE_SECTORS, METRIC_STORE_REQUESTS},
    {"occupancy", FORM_PERCENT, METRIC_OCCUPANCY, METRIC_COUNT},
    {"bank conflicts", FORM_COUNT, METRIC_BANK_CONFLICTS, METRIC_COUNT},
    {"warp instructions", FORM_COUNT, METRIC_INSTRUCTIONS, METRIC_COUNT},
    {"active lanes of 32", FORM_RATIO, METRIC_ACTIVE_LANES, METRIC_COUNT},
    {"stalled on global memory", FORM_PERCENT, METRIC_MEMORY_STALLS, METRIC_COUNT},
    {"stalled on shared memory", FORM_PERCENT, METRIC_SHARED_STALLS, METRIC_COUNT},
    {"stalled at barriers", FORM_PERCENT, METRIC_BARRIER_STALLS, METRIC_COUNT},
    {"stalled on arithmetic", FORM_PERCENT, METRIC_ARITHMETIC_STALLS, METRIC_COUNT},
    {"FMA pipe used", FORM_PERCENT, METRIC_FMA_USE, METRIC_COUNT},
    {"integer and logic pipe used", FORM_PERCENT, METRIC_ALU_USE, METRIC_COUNT},
    {"FP64 pipe used", FORM_PERCENT, METRIC_FP64_USE, METRIC_COUNT},
    {"load and store pipe used", FORM_PERCENT, METRIC_LOAD_STORE_USE, METRIC_COUNT},
    {"Tensor Cores used", FORM_PERCENT, METRIC_TENSOR_USE, METRIC_COUNT},
};

static struct phrase cell(const struct row *row, const json_t *counters) {
    double value = field_number(counters, metric_names[row->metric]);
    double divisor = row->divisor == METRIC_COUNT ? 1 : field_number(counters, metric_names[row->divisor]);
    if (!json_object_get(counters, metric_names[row->metric]) || divisor <= 0)
        return phrase_format("-");
    if (row->form == FORM_BYTES || row->form == FORM_COUNT)
        return amount_text(value, row->form == FORM_BYTES ? "B" : "");
    return phrase_format("%.1f%s", value / divisor, row->form == FORM_PERCENT ? "%" : "");
}

static void show_row(const char *title, const char *original, const char *winner) {
    printf("  %-28s %10s%*s\n", title, original, winner ? 11 : 0, winner ?: "");
}

void show_counters(const json_t *entry) {
    const json_t *original = json_object_get(json_object_get(entry, "original"), "counters");
    const json_t *best = json_object_get(json_object_get(entry, "best"), "counters");
    bool has_winner = !json_equal(json_object_get(entry, "original"), json_object_get(entry, "best")),
         has_heading = false;
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        const char *name = metric_names[row->metric];
        if (field_number(original, name) == 0 && field_number(best, name) == 0)
            continue;
        if (!has_heading) {
            putchar('\n');
            show_row("counters", "original", has_winner ? "winner" : NULL);
        }
        has_heading = true;
        show_row(row->title, cell(row, original).text, has_winner ? cell(row, best).text : NULL);
    }
    if (*field_text(entry, "counters_note") && !json_object_size(best) &&
        field_number(json_object_get(entry, "best"), "time_us") > 0) {
        putchar('\n');
        page_line("  No counters: ", "%s", field_text(entry, "counters_note"));
    }
}
