/* C against the CPU's product of A and B, entry by entry. */
#pragma once
#include "command/command.h"

struct claimed_product {
    const struct sparse_csr *a, *b, *c;
    enum sparse_precision precision;
    bool is_half;
    const char *plan; /* that computed C */
};

/* Exits if C has another structure, or a value that differs by more than rounding. */
void check_product(const struct claimed_product *claim);
