/* The CPU's product is never stored: each of its terms is added at the place that C has for it. */
#include "command/spgemm/check.h"

#include "host/csr.h"
#include "host/numbers.h"
#include <stdlib.h>

struct total {
    long double sum; /* which no finite terms overflow */
    double magnitude;
    int terms;
};

struct checker {
    const struct claimed_product *claim;
    int *entries; /* for each column, one more than the entry of C that last had it */
    struct total *totals;
};

/* Two threads must not exit at once. */
static void fail(const struct checker *checker, int row, int column, const char *fault) {
#pragma omp critical
    die(EXIT_FAILURE, "%s differs from the CPU in row %d, column %d: %s", checker->claim->plan, row + 1, column + 1,
        fault);
}

static void note_places(const struct checker *checker, int row) {
    const struct sparse_csr *c = checker->claim->c;
    for (int entry = c->offsets[row], last = -1; entry < c->offsets[row + 1]; last = c->indices[entry++]) {
        if (c->indices[entry] <= last || c->indices[entry] >= c->columns)
            fail(checker, row, c->indices[entry], "the column is out of order");
        checker->entries[c->indices[entry]] = entry + 1;
        checker->totals[entry - c->offsets[row]] = (struct total){0};
    }
}

static void add_terms(const struct checker *checker, int row) {
    const struct sparse_csr *a = checker->claim->a, *b = checker->claim->b, *c = checker->claim->c;
    int first = c->offsets[row], end = c->offsets[row + 1];
    for (int left = a->offsets[row]; left < a->offsets[row + 1]; left++) {
        for (int right = b->offsets[a->indices[left]]; right < b->offsets[a->indices[left] + 1]; right++) {
            int entry = checker->entries[b->indices[right]] - 1;
            if (entry < first || entry >= end)
                fail(checker, row, b->indices[right], "the entry is missing");
            struct total *total = &checker->totals[entry - first];
            total->sum += (long double)a->values[left] * b->values[right];
            total->magnitude += fabs(a->values[left] * b->values[right]);
            total->terms++;
        }
    }
}

static void compare_totals(const struct checker *checker, int row) {
    const struct claimed_product *claim = checker->claim;
    const struct sparse_csr *c = claim->c;
    for (int entry = c->offsets[row]; entry < c->offsets[row + 1]; entry++) {
        struct total total = checker->totals[entry - c->offsets[row]];
        double allowed = allowed_product_error(claim->precision, claim->is_half, total.terms, total.magnitude);
        if (!total.terms)
            fail(checker, row, c->indices[entry], "there should be no entry");
        if (!sums_agree(c->values[entry], (double)total.sum, allowed)) {
            char fault[80];
            snprintf(fault, sizeof fault, "it gives %.17g for %.17g", c->values[entry], (double)total.sum);
            fail(checker, row, c->indices[entry], fault);
        }
    }
}

void check_product(const struct claimed_product *claim) {
    const struct sparse_csr *c = claim->c;
    int longest = sparse_longest_row(c->offsets, c->rows);
#pragma omp parallel
    {
        struct checker checker = {claim, must_allocate(c->columns, sizeof(int)),
                                  must_allocate(longest, sizeof(struct total))};
#pragma omp for schedule(dynamic, 64)
        for (int row = 0; row < c->rows; row++) {
            note_places(&checker, row);
            add_terms(&checker, row);
            compare_totals(&checker, row);
        }
        free(checker.entries);
        free(checker.totals);
    }
}
