/* Which plans exist, and their names. Nothing here looks at a matrix: choosing among them is gputune's work. */
#include "host/error.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_LIST = 8 };

/* A list ends with 0, and an empty one stands for 1. */
static const struct format {
    const char *name;
    int lanes[LONGEST_LIST], sigmas[LONGEST_LIST], sizes[LONGEST_LIST];
    enum sparse_indexing last_indexing;
} formats[SPARSE_FORMAT_COUNT] = {
    [SPARSE_MERGE] = {"merge", .sizes = {7, 3}, .last_indexing = SPARSE_16_BIT},
    [SPARSE_CSR] = {"csr", .lanes = {1, 2, 4, 8, 16, 32}, .last_indexing = SPARSE_16_BIT},
    [SPARSE_ADAPTIVE] = {"adaptive", .sizes = {4, 8}, .last_indexing = SPARSE_16_BIT},
    [SPARSE_SELL] = {"sell", .lanes = {1, 2, 4, 8}, .sigmas = {1, 256, 4096, 65536},
                     .last_indexing = SPARSE_HOT_COLUMNS},
    [SPARSE_ELL] = {"ell", .last_indexing = SPARSE_16_BIT},
    [SPARSE_DIA] = {.name = "dia"},
    [SPARSE_BSR] = {"bsr", .sizes = {2, 3, 4, 6}},
    [SPARSE_COO] = {.name = "coo"},
    [SPARSE_HYB] = {"hyb", .last_indexing = SPARSE_16_BIT},
    [SPARSE_BITMAP] = {"bmsparse", .lanes = {1, 2, 4}},
    [SPARSE_CUSPARSE_CSR1] = {.name = "cusparse-csr1"},
    [SPARSE_CUSPARSE_CSR2] = {.name = "cusparse-csr2"},
    [SPARSE_CUSPARSE_COO1] = {.name = "cusparse-coo1"},
    [SPARSE_CUSPARSE_COO2] = {.name = "cusparse-coo2"},
    [SPARSE_CUSPARSE_SELL] = {"cusparse-sell", .sigmas = {1, 256, 4096, 65536}, .sizes = {32, 64, 128}},
    [SPARSE_CUSPARSE_BSR] = {"cusparse-bsr", .sizes = {2, 3, 4, 6}},
    [SPARSE_CUSPARSE_BSR_COLUMNS] = {"cusparse-bsr-columns", .sizes = {2, 3, 4, 6}},
};

struct sparse_plan sparse_plan_untuned(void) {
    return (struct sparse_plan){SPARSE_MERGE, 1, 1, 7, SPARSE_32_BIT};
}

static int length_of(const int *list) {
    int length = 1;
    while (list[length])
        length++;
    return length;
}

/* Takes the lowest digit off `index`. */
static int pick(const int *list, int *index) {
    int length = length_of(list), value = list[*index % length] ?: 1;
    *index /= length;
    return value;
}

int sparse_plan_at(int index, struct sparse_plan *plan) {
    for (const struct format *format = formats; index >= 0 && format < formats + SPARSE_FORMAT_COUNT; format++) {
        int count = length_of(format->lanes) * length_of(format->sigmas) * length_of(format->sizes) *
                    ((int)format->last_indexing + 1);
        if (index < count) {
            plan->format = format - formats;
            plan->indexing = index % (format->last_indexing + 1);
            index /= (int)format->last_indexing + 1;
            plan->size = pick(format->sizes, &index);
            plan->sigma = pick(format->sigmas, &index);
            plan->lanes = pick(format->lanes, &index);
            return 1;
        }
        index -= count;
    }
    return 0;
}

static int has(const int *list, int value) {
    for (int index = 0; index < length_of(list); index++)
        if ((list[index] ?: 1) == value)
            return 1;
    return 0;
}

int sparse_plan_exists(struct sparse_plan plan) {
    if ((unsigned)plan.format >= SPARSE_FORMAT_COUNT)
        return 0;
    const struct format *format = &formats[plan.format];
    return has(format->lanes, plan.lanes) && has(format->sigmas, plan.sigma) && has(format->sizes, plan.size) &&
           (unsigned)plan.indexing <= format->last_indexing;
}

int sparse_plan_uses_cusparse(struct sparse_plan plan) {
    return plan.format >= SPARSE_CUSPARSE_CSR1;
}

__attribute__((format(printf, 2, 3))) static void append(struct sparse_plan_name *name, const char *format, ...) {
    size_t length = strlen(name->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name->text + length, sizeof name->text - length, format, arguments);
    va_end(arguments);
}

struct sparse_plan_name sparse_plan_name(struct sparse_plan plan) {
    struct sparse_plan_name name = {"no such plan"};
    if (!sparse_plan_exists(plan))
        return name;
    const struct format *format = &formats[plan.format];
    snprintf(name.text, sizeof name.text, "%s", format->name);
    if (*format->lanes)
        append(&name, " lanes=%d", plan.lanes);
    if (*format->sizes)
        append(&name, " size=%d", plan.size);
    if (*format->sigmas)
        append(&name, " sigma=%d", plan.sigma);
    static const char *const indexings[] = {"", [SPARSE_16_BIT] = " 16-bit", [SPARSE_HOT_COLUMNS] = " hot"};
    append(&name, "%s", indexings[plan.indexing]);
    return name;
}

enum sparse_status sparse_plan_named(struct sparse_plan *plan, const char *name) {
    for (int index = 0; sparse_plan_at(index, plan); index++)
        if (strcmp(sparse_plan_name(*plan).text, name) == 0)
            return SPARSE_OK;
    *plan = (struct sparse_plan){0};
    return sparse_fail(SPARSE_BAD_INPUT, "there is no plan '%s'; 'sparse plans' lists them", name);
}
