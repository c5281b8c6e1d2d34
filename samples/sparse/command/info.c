#include "command/command.h"
#include "host/csr.h"

/* Unlike a plain sum, it notices an entry in the wrong row or column. */
static double weighted_sum(const struct sparse_csr *csr) {
    long double sum = 0;
    for (int row = 0; row < csr->rows; row++)
        for (int entry = csr->offsets[row]; entry < csr->offsets[row + 1]; entry++)
            sum += (long double)csr->values[entry] * (1 + row % 5) * (1 + csr->indices[entry] % 7);
    return (double)sum;
}

json_t *matrix_json(const struct sparse_csr *csr) {
    int shortest = csr->rows ? csr->offsets[1] : 0, longest = sparse_longest_row(csr->offsets, csr->rows);
    for (int row = 0; row < csr->rows; row++) {
        int length = csr->offsets[row + 1] - csr->offsets[row];
        shortest = length < shortest ? length : shortest;
    }
    return json_pack("{si si si so si si}", "rows", csr->rows, "columns", csr->columns, "nonzeros",
                     csr->offsets[csr->rows], "weighted_sum", number_or_null(weighted_sum(csr)), "shortest_row",
                     shortest, "longest_row", longest);
}

void run_info(const struct request *request) {
    struct sparse_csr csr = load_matrix(request->matrix, request->copies);
    print_json(matrix_json(&csr));
    sparse_csr_free(&csr);
}
