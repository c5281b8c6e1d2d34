/* A CSV file, gzip'd or not, as programs write it and as spreadsheets save it again: with any of their separators,
 * quotes, line ends and decimal marks. Functions that fail have written the error, with its line and column. */
#pragma once
#include "core/phrase.h"
#include <stdbool.h>
#include <zlib.h>

enum { SHEET_LONGEST_ROW = 1 << 16, SHEET_MOST_COLUMNS = 1024 };

/* What the numbers so far tell of '.' or ','. In 1,234 the mark may be a decimal one, or separate thousands. */
struct mark_use {
    bool is_decimal;
    size_t doubtful_line;
    struct phrase doubtful;
};

struct sheet {
    const char *path;
    FILE *errors;
    gzFile file;
    size_t line_number, lines_read; /* the former is where the row begins */
    char separator;
    char row[SHEET_LONGEST_ROW],
        cut[SHEET_LONGEST_ROW]; /* the second has each field's text at its place in the first */
    char *fields[SHEET_MOST_COLUMNS];
    size_t field_count; /* without the empty ones at the end */
    struct mark_use point, comma;
    bool has_failed;
};

/* Null on failure. */
struct sheet *sheet_open(const char *path, FILE *errors);
void sheet_close(struct sheet *sheet);
/* Points at `field` unless that is null. Returns false. */
bool sheet_fail(struct sheet *sheet, const char *field, const char *message);

/* Passes any titles, up to the row that has a field `name`, and learns the separator there. False without a message if
 * there is none. */
bool sheet_read_header(struct sheet *sheet, const char *name);
/* The next one that is not blank. False at the end too. */
bool sheet_read_row(struct sheet *sheet);
/* False without a message if the field is no finite number. */
bool sheet_number(struct sheet *sheet, const char *field, double *number);
/* After the last number: whether each had only one meaning. */
bool sheet_check_marks(struct sheet *sheet);

/* These write a field that a spreadsheet neither evaluates nor changes, and that is read back as it was. */
void sheet_write_text(FILE *out, const char *text);
void sheet_write_integer(FILE *out, long long number);
void sheet_write_real(FILE *out, double number);
