/* Matrix Market files: a banner, a line of sizes, and entries with their places or column after column. */
#include "host/csr.h"
#include "host/error.h"
#include "host/lines.h"
#include <stdlib.h>

enum layout { COORDINATE, ARRAY };
enum field { REAL, DOUBLE, INTEGER, PATTERN, COMPLEX };
enum symmetry { GENERAL, SYMMETRIC, SKEW_SYMMETRIC, HERMITIAN };

struct reader {
    struct lines lines;
    int layout, field, symmetry;
    long long rows, columns, stored;
    long long row, column; /* of the entry in hand, from 1 */
    struct triplet *triplets;
    size_t count, capacity, mirrored;
    long long first_line_above, first_line_below; /* with an entry on that side of the diagonal */
};

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool read_banner(struct reader *reader) {
    struct lines *lines = &reader->lines;
    if (!sparse_lines_next(lines) || sparse_lines_take_choice(lines, WORDS("%%MatrixMarket", "%MatrixMarket")) < 0)
        return sparse_lines_fail(lines, "expected a Matrix Market file, which begins with %%%%MatrixMarket");
    if (sparse_lines_take_choice(lines, WORDS("matrix")) < 0)
        return sparse_lines_fail(lines, "expected 'matrix'");
    reader->layout = sparse_lines_take_choice(lines, WORDS("coordinate", "array"));
    if (reader->layout < 0)
        return sparse_lines_fail(lines, "expected 'coordinate' or 'array'");
    reader->field = sparse_lines_take_choice(lines, WORDS("real", "double", "integer", "pattern", "complex"));
    if (reader->field == COMPLEX)
        return sparse_lines_fail(lines, "complex values are not supported; only real, integer and pattern ones are");
    if (reader->field < 0)
        return sparse_lines_fail(lines, "expected 'real', 'integer' or 'pattern'");
    if (reader->field == PATTERN && reader->layout == ARRAY)
        return sparse_lines_fail(lines, "an array cannot be a pattern");
    reader->symmetry = sparse_lines_take_choice(lines, WORDS("general", "symmetric", "skew-symmetric", "hermitian"));
    if (reader->symmetry < 0)
        return sparse_lines_fail(lines, "expected 'general', 'symmetric' or 'skew-symmetric'");
    return sparse_lines_take_end(lines);
}

static bool size_array(struct reader *reader) {
    long long all = reader->rows * reader->columns;
    long long diagonal = reader->symmetry == SKEW_SYMMETRIC ? -reader->rows : reader->rows;
    reader->stored = reader->symmetry == GENERAL ? all : (all + diagonal) / 2;
    reader->row = reader->symmetry == SKEW_SYMMETRIC;
    reader->column = 1;
    return all <= SPARSE_MOST_ENTRIES ||
           sparse_lines_fail(&reader->lines, "a matrix has at most %d entries", SPARSE_MOST_ENTRIES);
}

static bool read_sizes(struct reader *reader) {
    struct lines *lines = &reader->lines;
    if (!sparse_lines_next_data(lines))
        return sparse_lines_fail(lines, "the file ends before the matrix's size");
    if (!sparse_lines_take_integer(lines, "the number of rows", 0, SPARSE_MOST_ROWS, &reader->rows) ||
        !sparse_lines_take_integer(lines, "the number of columns", 0, SPARSE_MOST_ROWS, &reader->columns))
        return false;
    if (reader->symmetry != GENERAL && reader->rows != reader->columns)
        return sparse_lines_fail(lines, "a matrix with symmetry must be square");
    return (reader->layout == ARRAY
                ? size_array(reader)
                : sparse_lines_take_integer(lines, "the number of entries", 0, SPARSE_MOST_ENTRIES, &reader->stored)) &&
           sparse_lines_take_end(lines);
}

/* Memory follows what the file holds, and not what it announces. */
static bool add(struct reader *reader, long long row, long long column, double value) {
    if (reader->count == SPARSE_MOST_ENTRIES)
        return sparse_lines_fail(&reader->lines, "a matrix has at most %d entries", SPARSE_MOST_ENTRIES);
    if (reader->count == reader->capacity) {
        reader->capacity = 2 * reader->capacity + 1024;
        struct triplet *grown = reallocarray(reader->triplets, reader->capacity, sizeof *grown);
        if (!grown) {
            reader->lines.status = sparse_fail_for_host_memory();
            return false;
        }
        reader->triplets = grown;
    }
    reader->triplets[reader->count++] = (struct triplet){(int)row - 1, (int)column - 1, value};
    return true;
}

static bool read_place(struct reader *reader) {
    if (reader->layout == COORDINATE)
        return sparse_lines_take_integer(&reader->lines, "the row", 1, reader->rows, &reader->row) &&
               sparse_lines_take_integer(&reader->lines, "the column", 1, reader->columns, &reader->column);
    if (++reader->row > reader->rows) {
        reader->column++;
        reader->row = reader->symmetry == GENERAL ? 1 : reader->column + (reader->symmetry == SKEW_SYMMETRIC);
    }
    return true;
}

static bool read_entry(struct reader *reader) {
    struct lines *lines = &reader->lines;
    double value = 1;
    if (!read_place(reader) || (reader->field != PATTERN && !sparse_lines_take_real(lines, &value)))
        return false;
    long long row = reader->row, column = reader->column;
    if (reader->symmetry == SKEW_SYMMETRIC && row == column && value != 0)
        return sparse_lines_fail(lines, "a skew-symmetric matrix has only zeros on its diagonal");
    if (!sparse_lines_take_end(lines) || !add(reader, row, column, value))
        return false;
    if (reader->symmetry == GENERAL || row == column)
        return true;
    long long *first_line = row < column ? &reader->first_line_above : &reader->first_line_below;
    *first_line = *first_line ?: lines->number;
    reader->mirrored++;
    return add(reader, column, row, reader->symmetry == SKEW_SYMMETRIC ? -value : value);
}

static bool read_entries(struct reader *reader) {
    struct lines *lines = &reader->lines;
    for (long long entry = 0; entry < reader->stored; entry++) {
        if (!sparse_lines_next_data(lines))
            return sparse_lines_fail(lines, "the file ends after %lld of its %lld entries", entry, reader->stored);
        if (!read_entry(reader))
            return false;
    }
    if (sparse_lines_next_data(lines))
        sparse_lines_fail(lines, "this is one more than the file's %lld entries", reader->stored);
    return !lines->status;
}

static size_t count_off_diagonal(const struct sparse_csr *csr) {
    size_t count = 0;
    for (int row = 0; row < csr->rows; row++)
        for (int entry = csr->offsets[row]; entry < csr->offsets[row + 1]; entry++)
            count += csr->indices[entry] != row;
    return count;
}

/* Mirroring a file that already has both triangles would double it. */
static enum sparse_status check_triangles(const struct reader *reader, const struct sparse_csr *csr) {
    if (!reader->first_line_above || !reader->first_line_below || count_off_diagonal(csr) == 2 * reader->mirrored)
        return SPARSE_OK;
    return sparse_fail(SPARSE_BAD_INPUT,
                       "%s:%lld:1: error: this entry lies above the diagonal and that of line %lld below, and some "
                       "come twice when mirrored; give one triangle, or call the matrix 'general'",
                       reader->lines.path, reader->first_line_above, reader->first_line_below);
}

enum sparse_status sparse_read(struct sparse_csr *csr, const char *path) {
    struct reader reader = {0};
    *csr = (struct sparse_csr){0};
    bool is_whole =
        sparse_lines_open(&reader.lines, path) && read_banner(&reader) && read_sizes(&reader) && read_entries(&reader);
    enum sparse_status status =
        is_whole ? sparse_csr_assemble(csr, (int)reader.rows, (int)reader.columns, reader.triplets, reader.count)
                 : reader.lines.status;
    if (is_whole && !status && (status = check_triangles(&reader, csr)))
        sparse_csr_free(csr);
    sparse_lines_close(&reader.lines);
    free(reader.triplets);
    return status;
}
