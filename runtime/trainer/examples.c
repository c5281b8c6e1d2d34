#include "trainer/examples.h"

#include "runners/sheet.h"
#include <math.h>
#include <string.h>

enum column {
    KERNEL,
    ITEMS,
    DIMENSIONS,
    BLOCK_X,
    BLOCK_Y,
    IS_API_CHOICE,
    TIME,
    OCCUPANCY,
    MULTIPROCESSORS,
    THREADS,
    BLOCKS,
    REGISTERS,
    SHARED_BYTES,
    FIRST_OF_CODE
};
enum { COLUMNS = FIRST_OF_CODE + TRAIT_COUNT - TRAIT_REGISTERS, LARGEST_NUMBER = 1 << 30 };

static const char *column_name(size_t column) {
    static const char *const names[FIRST_OF_CODE] = {"kernel",
                                                     "items",
                                                     "dimensions",
                                                     "block_x",
                                                     "block_y",
                                                     "is_api_choice",
                                                     "time_us",
                                                     "occupancy",
                                                     "multiprocessors",
                                                     "resident_threads",
                                                     "resident_blocks",
                                                     "resident_registers",
                                                     "resident_shared_bytes"};
    return column < FIRST_OF_CODE ? names[column] : trait_names[TRAIT_REGISTERS + column - FIRST_OF_CODE];
}

static bool check_header(struct sheet *sheet) {
    if (!sheet_read_header(sheet, "kernel"))
        return !sheet->has_failed && sheet_fail(sheet, NULL, "there is no row with a column kernel");
    for (size_t column = 0; column < COLUMNS; column++)
        if (column >= sheet->field_count || strcmp(sheet->fields[column], column_name(column)) != 0)
            return sheet_fail(sheet, column < sheet->field_count ? sheet->fields[column] : NULL,
                              phrase_format("expected the column %s", column_name(column)).text);
    return true;
}

static bool read_numbers(struct sheet *sheet, double *numbers) {
    if (sheet->field_count != COLUMNS)
        return sheet_fail(sheet, NULL, phrase_format("expected %d fields", COLUMNS).text);
    for (size_t column = ITEMS; column < COLUMNS; column++) {
        const char *field = sheet->fields[column];
        bool may_be_zero = column == IS_API_CHOICE || column >= FIRST_OF_CODE;
        if ((column != OCCUPANCY || *field) && (!sheet_number(sheet, field, &numbers[column]) || numbers[column] < 0 ||
                                                (!numbers[column] && !may_be_zero) || numbers[column] > LARGEST_NUMBER))
            return sheet_fail(sheet, field,
                              may_be_zero ? "expected a number from 0 to 2^30"
                                          : "expected a number above 0, up to 2^30");
    }
    return true;
}

/* In two dimensions the items are a square. */
static struct example example_of(const char *kernel, const double *numbers) {
    double width = numbers[DIMENSIONS] > 1 ? sqrt(numbers[ITEMS]) : numbers[ITEMS];
    struct example example = {
        .items = numbers[ITEMS],
        .launch = {.capacity = {(int)numbers[MULTIPROCESSORS], (int)numbers[THREADS], (int)numbers[BLOCKS],
                                (int)numbers[REGISTERS], (int)numbers[SHARED_BYTES]},
                   .dimensions = (int)numbers[DIMENSIONS],
                   .block_x = (int)numbers[BLOCK_X]},
        .is_api_choice = numbers[IS_API_CHOICE] != 0,
        .time_us = numbers[TIME],
        .occupancy = numbers[OCCUPANCY]};
    float *traits = example.launch.traits.of;
    snprintf(example.kernel, sizeof example.kernel, "%s", kernel);
    traits[TRAIT_THREADS] = (float)(numbers[BLOCK_X] * numbers[BLOCK_Y]);
    traits[TRAIT_BLOCKS] = (float)(ceil(width / numbers[BLOCK_X]) * ceil(numbers[ITEMS] / width / numbers[BLOCK_Y]));
    for (size_t column = FIRST_OF_CODE; column < COLUMNS; column++)
        traits[TRAIT_REGISTERS + column - FIRST_OF_CODE] = (float)numbers[column];
    return example;
}

size_t examples_contest_end(const example_list *examples, size_t first) {
    const struct example *items = examples->items;
    size_t end = first + 1;
    while (end < examples->count && items[end].items == items[first].items &&
           !strcmp(items[end].kernel, items[first].kernel))
        end++;
    return end;
}

static void rate(example_list *examples) {
    for (size_t first = 0, end; first < examples->count; first = end) {
        double least_us = INFINITY;
        end = examples_contest_end(examples, first);
        for (size_t at = first; at < end; at++)
            least_us = fmin(least_us, examples->items[at].time_us);
        for (size_t at = first; at < end; at++)
            examples->items[at].slowdown = log(examples->items[at].time_us / least_us);
    }
}

bool examples_read(const char *path, example_list *examples) {
    struct sheet *sheet = sheet_open(path, stderr);
    bool is_whole = sheet && check_header(sheet);
    while (is_whole && sheet_read_row(sheet)) {
        double numbers[COLUMNS] = {0};
        struct example *example = LIST_ADD(*examples);
        is_whole = example ? read_numbers(sheet, numbers) : sheet_fail(sheet, NULL, "out of memory");
        if (example && is_whole)
            *example = example_of(sheet->fields[KERNEL], numbers);
    }
    is_whole = is_whole && !sheet->has_failed && sheet_check_marks(sheet) &&
               (examples->count || sheet_fail(sheet, NULL, "there are no rows"));
    sheet_close(sheet);
    if (is_whole)
        rate(examples);
    return is_whole;
}
