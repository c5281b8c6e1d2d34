#include "runners/recording.h"

#include "runners/sheet.h"
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VALUES = 4096, MOST_ROWS = 1 << 20 };

struct reader {
    struct recording *recording;
    struct sheet *sheet;
    const char *columns[SHEET_MOST_COLUMNS];
    size_t column_count;
    size_t param_columns[GPUTUNE_MOST_PARAMS], time_column, role_column, detail_column; /* the last two may be zero */
    LIST(unsigned) digits; /* for each row in turn, the index of each param's value */
};

/* Published spaces have words of their own for two statuses. */
const char *recording_status_name(enum status status) {
    return status == STATUS_COMPILE_ERROR ? "compile_failed"
           : status == STATUS_CRASHED     ? "runtime_failed"
                                          : status_name(status);
}

static const char *keep_text(struct reader *reader, const char *text) {
    json_t *kept = json_from_bytes(text);
    return json_array_append_new(reader->recording->texts, kept) == 0 ? json_string_value(kept) : "";
}

static const char *after_prefix(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Spreadsheets may leave out the empty fields at the end of a row. */
static const char *field_at(const struct reader *reader, size_t column) {
    return column < reader->sheet->field_count ? reader->sheet->fields[column] : "";
}

static size_t find_column(const struct reader *reader, size_t first, const char *name) {
    for (size_t column = first; column < reader->sheet->field_count; column++)
        if (!strcasecmp(field_at(reader, column), name))
            return column;
    return 0;
}

/* One without a name is a margin, or numbers the rows. */
static bool add_column(struct reader *reader, size_t column) {
    struct recording *recording = reader->recording;
    const char *field = field_at(reader, column), *name = keep_text(reader, field);
    for (size_t earlier = 0; *field && earlier < column; earlier++)
        if (!strcmp(field_at(reader, earlier), field))
            return sheet_fail(reader->sheet, field, "this column's name is taken");
    reader->columns[reader->column_count++] = name;
    if (!*field || column >= reader->time_column)
        return true;
    if (recording->param_count == GPUTUNE_MOST_PARAMS)
        return sheet_fail(reader->sheet, field, "more than 16 params");
    reader->param_columns[recording->param_count] = column;
    recording->params[recording->param_count++].name = after_prefix(name, RECORDING_PARAM_PREFIX) ?: name;
    return true;
}

static bool read_header(struct reader *reader) {
    static const char expected[] = "expected the params' names, then time_ms and status";
    struct sheet *sheet = reader->sheet;
    if (!sheet_read_header(sheet, "time_ms"))
        return sheet_fail(sheet, NULL, sheet->lines_read > 1 ? expected : "the file is empty");
    reader->time_column = find_column(reader, 0, "time_ms");
    reader->role_column = find_column(reader, reader->time_column, "role");
    reader->detail_column = find_column(reader, reader->time_column, "detail");
    for (size_t column = 0; column < sheet->field_count; column++)
        if (!add_column(reader, column))
            return false;
    return (reader->recording->param_count && !strcasecmp(field_at(reader, reader->time_column + 1), "status")) ||
           sheet_fail(sheet, sheet->fields[0], expected);
}

/* 16.0, 16,00 and 1.6E+01 are 16. An identifier points into the field. */
static bool parse_value(struct sheet *sheet, const char *field, struct gputune_value *value) {
    char *end;
    double number;
    errno = 0;
    *value = (struct gputune_value){*field ? GPUTUNE_NUMBER : GPUTUNE_ABSENT, strtoll(field, &end, 10), NULL};
    if (!*end)
        return errno != ERANGE || sheet_fail(sheet, field, "this number needs more than 64 bits");
    bool is_number = sheet_number(sheet, field, &number);
    if (is_number ? fabs(number) >= 1e15 : end != field && !end[strspn(end, "0123456789., '\xc2\xa0\xe2\x80\xaf")])
        return sheet_fail(sheet, field, "expected all of this number's digits, without separators of thousands");
    *value = is_number && number == trunc(number) ? (struct gputune_value){GPUTUNE_NUMBER, (long long)number, NULL}
                                                  : (struct gputune_value){GPUTUNE_IDENTIFIER, 0, field};
    return true;
}

static bool add_value(struct reader *reader, unsigned param, const char *field, struct gputune_value value) {
    __typeof__(*reader->recording->values) *values = &reader->recording->values[param];
    unsigned *digit = LIST_ADD(reader->digits);
    if (!digit || !*field)
        return sheet_fail(reader->sheet, field, digit ? "expected a value" : "out of memory");
    while (*digit < values->count && !values_equal(&values->items[*digit], &value))
        ++*digit;
    if (*digit < values->count)
        return true;
    if (values->count == MOST_VALUES || !LIST_ADD(*values))
        return sheet_fail(reader->sheet, field, "more than 4096 values of one param");
    value.identifier = value.identifier ? keep_text(reader, field) : NULL;
    values->items[*digit] = value;
    return true;
}

static bool read_values(struct reader *reader, bool is_baseline) {
    for (unsigned param = 0; param < reader->recording->param_count; param++) {
        const char *field = field_at(reader, reader->param_columns[param]);
        struct gputune_value value;
        if (!parse_value(reader->sheet, field, &value) || (!is_baseline && !add_value(reader, param, field, value)))
            return false;
        if (is_baseline) {
            value.identifier = value.identifier ? keep_text(reader, field) : NULL;
            reader->recording->baseline_values[param] = value;
        }
    }
    return true;
}

static bool read_status(struct reader *reader, struct recorded_row *row) {
    const char *field = field_at(reader, reader->time_column + 1);
    for (row->status = STATUS_OK; row->status < STATUS_COUNT; row->status++)
        if (!strcasecmp(field, recording_status_name(row->status)))
            return true;
    row->status = STATUS_CRASHED;
    return !strcasecmp(field, "failed") ||
           sheet_fail(reader->sheet, field,
                      "expected ok, compile_failed, runtime_failed, failed, wrong, timeout, infeasible, duplicate or "
                      "skipped");
}

static bool read_measurements(struct reader *reader, struct recorded_row *row) {
    const char *time = field_at(reader, reader->time_column);
    double number;
    if (!sheet_number(reader->sheet, time, &number) || number <= 0 || !isfinite(1e3 * number))
        return sheet_fail(reader->sheet, time, "expected a time in milliseconds, above zero");
    row->time_us = 1e3 * number;
    for (size_t column = reader->time_column + 2; column < reader->column_count; column++) {
        const char *name = after_prefix(reader->columns[column], RECORDING_COUNTER_PREFIX),
                   *field = field_at(reader, column);
        if (!name || !*field)
            continue;
        if (!sheet_number(reader->sheet, field, &number))
            return sheet_fail(reader->sheet, field, "expected a number, without a unit or separators of thousands");
        row->counters = row->counters ?: json_object();
        json_object_set_new(row->counters, name, json_real(number));
    }
    return true;
}

static bool has_role(const struct reader *reader, const char *role) {
    return reader->role_column && strcasestr(field_at(reader, reader->role_column), role);
}

/* number_rows() finds the point, unless it is the baseline's. */
static bool take_role(struct reader *reader, struct recorded_role *role) {
    if (role->line)
        return sheet_fail(reader->sheet, field_at(reader, reader->role_column),
                          phrase_format("line %zu has this role already", role->line).text);
    *role = (struct recorded_role){POINT_ORIGINAL, reader->sheet->line_number};
    return true;
}

static bool read_row(struct reader *reader) {
    struct recording *recording = reader->recording;
    struct sheet *sheet = reader->sheet;
    if (sheet->field_count > reader->column_count || sheet->field_count < reader->time_column + 2)
        return sheet_fail(sheet, sheet->fields[sheet->field_count - 1],
                          phrase_format("expected %zu fields, not %zu", reader->column_count, sheet->field_count).text);
    bool is_baseline = has_role(reader, "baseline");
    if (((is_baseline || has_role(reader, "original")) && !take_role(reader, &recording->original)) ||
        (has_role(reader, "winner") && !take_role(reader, &recording->winner)))
        return false;
    struct recorded_row *row = is_baseline                         ? &recording->baseline
                               : recording->rows.count < MOST_ROWS ? LIST_ADD(recording->rows)
                                                                   : NULL;
    if (!row)
        return sheet_fail(sheet, NULL, "more than 2^20 rows");
    *row = (struct recorded_row){.point = is_baseline ? POINT_ORIGINAL : 0, .line = sheet->line_number};
    const char *detail = field_at(reader, reader->detail_column);
    row->detail = !reader->detail_column ? NULL : *detail ? keep_text(reader, detail) : "";
    return read_values(reader, is_baseline) && read_status(reader, row) &&
           (row->status != STATUS_OK || read_measurements(reader, row));
}

static bool enter_row(struct reader *reader, const struct recorded_row *row) {
    struct recording *recording = reader->recording;
    const struct recorded_row *earlier = recording_row(recording, row->point);
    reader->sheet->line_number = row->line;
    if (earlier)
        return sheet_fail(reader->sheet, NULL,
                          phrase_format("these values are on line %zu already", earlier->line).text);
    if (recording->original.line == row->line)
        recording->original.point = row->point;
    if (recording->winner.line == row->line)
        recording->winner.point = row->point;
    return index_set(&recording->by_point, row->point, row - recording->rows.items) ||
           sheet_fail(reader->sheet, NULL, "out of memory");
}

/* A row's point depends on how many values each param has, which is known only at the end. */
static bool number_rows(struct reader *reader) {
    struct recording *recording = reader->recording;
    double size = 1;
    for (unsigned param = 0; param < recording->param_count; param++) {
        recording->params[param].values = recording->values[param].items;
        recording->params[param].value_count = recording->values[param].count;
        size *= (double)recording->values[param].count;
    }
    if (!reader->digits.items || size > GPUTUNE_MOST_POINTS)
        return sheet_fail(reader->sheet, NULL,
                          size > GPUTUNE_MOST_POINTS ? "the values make more than 2^30 combinations"
                                                     : "there are no rows");
    const unsigned *digit = reader->digits.items;
    LIST_EACH (row, recording->rows) {
        for (unsigned param = 0; param < recording->param_count; param++)
            row->point = row->point * recording->params[param].value_count + *digit++;
        if (!enter_row(reader, row))
            return false;
    }
    return true;
}

bool recording_read(struct recording *recording, const char *path, FILE *errors) {
    *recording = (struct recording){.texts = json_array()};
    struct reader reader = {.recording = recording, .sheet = sheet_open(path, errors)};
    if (!reader.sheet)
        return false;
    bool is_whole = read_header(&reader);
    while (is_whole && sheet_read_row(reader.sheet))
        is_whole = read_row(&reader);
    is_whole = is_whole && !reader.sheet->has_failed && sheet_check_marks(reader.sheet) && number_rows(&reader);
    sheet_close(reader.sheet);
    free(reader.digits.items);
    return is_whole;
}

void recording_destroy(struct recording *recording) {
    LIST_EACH (row, recording->rows)
        json_decref(row->counters);
    json_decref(recording->baseline.counters);
    for (unsigned param = 0; param < recording->param_count; param++)
        free(recording->values[param].items);
    free(recording->rows.items);
    index_clear(&recording->by_point);
    json_decref(recording->texts);
}

const struct recorded_row *recording_row(const struct recording *recording, size_t point) {
    size_t position;
    if (point == POINT_ORIGINAL)
        return recording->baseline.line ? &recording->baseline : NULL;
    return index_find(&recording->by_point, point, &position) ? &recording->rows.items[position] : NULL;
}
