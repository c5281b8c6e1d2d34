/* Which plans exist, and their names. Nothing here looks at a matrix: choosing among them is gputune's work. */
#include "host/error.h"
#include <stdio.h>
#include <string.h>

enum { LONGEST_LIST = 8 };

/* A list ends with 0, and an empty one stands for the value that means "unused". */
static const struct format {
    const char *name;
    int lanes[LONGEST_LIST], sigmas[LONGEST_LIST], sizes[LONGEST_LIST], index_bits[LONGEST_LIST];
} formats[SPARSE_FORMAT_COUNT] = {
    [SPARSE_MERGE] = {"merge", .sizes = {7, 3}, .index_bits = {32, 16}},
    [SPARSE_CSR] = {"csr", .lanes = {1, 2, 4, 8, 16, 32}, .index_bits = {32, 16}},
    [SPARSE_ADAPTIVE] = {"adaptive", .sizes = {4, 8}, .index_bits = {32, 16}},
    [SPARSE_SELL] = {"sell", .lanes = {1, 2, 4, 8}, .sigmas = {1, 256, 4096, 65536}, .index_bits = {32, 16}},
    [SPARSE_ELL] = {"ell", .index_bits = {32, 16}},
    [SPARSE_DIA] = {.name = "dia"},
    [SPARSE_BSR] = {"bsr", .sizes = {2, 3, 4, 6}},
    [SPARSE_COO] = {.name = "coo"},
    [SPARSE_HYB] = {"hyb", .index_bits = {32, 16}},
    [SPARSE_CUSPARSE_CSR1] = {.name = "cusparse-csr1"},
    [SPARSE_CUSPARSE_CSR2] = {.name = "cusparse-csr2"},
    [SPARSE_CUSPARSE_COO1] = {.name = "cusparse-coo1"},
    [SPARSE_CUSPARSE_COO2] = {.name = "cusparse-coo2"},
    [SPARSE_CUSPARSE_SELL] = {"cusparse-sell", .sigmas = {1, 256, 4096, 65536}, .sizes = {32, 64, 128}},
    [SPARSE_CUSPARSE_BSR] = {"cusparse-bsr", .sizes = {2, 3, 4, 6}},
    [SPARSE_CUSPARSE_BSR_COLUMNS] = {"cusparse-bsr-columns", .sizes = {2, 3, 4, 6}},
};

static int length_of(const int *list) {
    int length = 1;
    while (list[length])
        length++;
    return length;
}

/* Takes the lowest digit off `index`. */
static int pick(const int *list, int unused, int *index) {
    int length = length_of(list), value = list[*index % length] ?: unused;
    *index /= length;
    return value;
}

int sparse_plan_at(int index, struct sparse_plan *plan) {
    for (const struct format *format = formats; index >= 0 && format < formats + SPARSE_FORMAT_COUNT; format++) {
        int count = length_of(format->lanes) * length_of(format->sigmas) * length_of(format->sizes) *
                    length_of(format->index_bits);
        if (index < count) {
            plan->format = format - formats;
            plan->index_bits = pick(format->index_bits, 32, &index);
            plan->size = pick(format->sizes, 1, &index);
            plan->sigma = pick(format->sigmas, 1, &index);
            plan->lanes = pick(format->lanes, 1, &index);
            return 1;
        }
        index -= count;
    }
    return 0;
}

static int has(const int *list, int unused, int value) {
    for (int index = 0; index < length_of(list); index++)
        if ((list[index] ?: unused) == value)
            return 1;
    return 0;
}

int sparse_plan_exists(struct sparse_plan plan) {
    if ((unsigned)plan.format >= SPARSE_FORMAT_COUNT)
        return 0;
    const struct format *format = &formats[plan.format];
    return has(format->lanes, 1, plan.lanes) && has(format->sigmas, 1, plan.sigma) &&
           has(format->sizes, 1, plan.size) && has(format->index_bits, 32, plan.index_bits);
}

int sparse_plan_uses_cusparse(struct sparse_plan plan) {
    return plan.format >= SPARSE_CUSPARSE_CSR1;
}

static void append(struct sparse_plan_name *name, const char *before, int number, const char *after) {
    size_t length = strlen(name->text);
    snprintf(name->text + length, sizeof name->text - length, " %s%d%s", before, number, after);
}

struct sparse_plan_name sparse_plan_name(struct sparse_plan plan) {
    struct sparse_plan_name name = {"no such plan"};
    if (!sparse_plan_exists(plan))
        return name;
    const struct format *format = &formats[plan.format];
    snprintf(name.text, sizeof name.text, "%s", format->name);
    if (*format->lanes)
        append(&name, "lanes=", plan.lanes, "");
    if (*format->sizes)
        append(&name, "size=", plan.size, "");
    if (*format->sigmas)
        append(&name, "sigma=", plan.sigma, "");
    if (plan.index_bits != 32)
        append(&name, "", plan.index_bits, "-bit");
    return name;
}

enum sparse_status sparse_plan_named(struct sparse_plan *plan, const char *name) {
    for (int index = 0; sparse_plan_at(index, plan); index++)
        if (strcmp(sparse_plan_name(*plan).text, name) == 0)
            return SPARSE_OK;
    return sparse_fail(SPARSE_BAD_INPUT, "there is no plan '%s'; 'sparse plans' lists them", name);
}
