#include "runners/recording.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { LONGEST_LINE = 1 << 16, MOST_COLUMNS = 1024, MOST_VALUES = 4096, MOST_ROWS = 1 << 20, MOST_POINTS = 1 << 26 };
static const char counter_prefix[] = "counter:";

struct reader {
    struct recording *recording;
    const char *path;
    FILE *errors;
    gzFile file;
    size_t line_number;
    const char *separator; /* the header's; a spreadsheet may have saved the file with semicolons or tabs */
    char line[LONGEST_LINE], cut[LONGEST_LINE]; /* the second with a zero after each field */
    char *fields[MOST_COLUMNS];
    size_t field_count;
    const char *columns[MOST_COLUMNS];
    size_t column_count;
    LIST(unsigned) digits; /* for each row in turn, the index of each param's value */
    bool has_failed;
};

static bool fail(struct reader *reader, const char *field, const char *message) {
    int column = field ? (int)(field - reader->cut) : 0;
    fprintf(reader->errors, "%s:%zu:%d: error: %s\n", reader->path, reader->line_number ?: 1, column + 1, message);
    if (field)
        fprintf(reader->errors, "%.*s\n%*s^\n", column + 80, reader->line, column, "");
    reader->has_failed = true;
    return false;
}

static char *trimmed(char *field) {
    static const char padding[] = " \t\"";
    size_t length = strlen(field);
    while (length && strchr(padding, field[length - 1]))
        field[--length] = 0;
    return field + strspn(field, padding);
}

static bool split_line(struct reader *reader) {
    if (!reader->separator)
        reader->separator = strchr(reader->line, ',') ? "," : strchr(reader->line, ';') ? ";" : "\t";
    char *rest = memcpy(reader->cut, reader->line, strlen(reader->line) + 1);
    for (reader->field_count = 0; rest;
         reader->fields[reader->field_count++] = trimmed(strsep(&rest, reader->separator)))
        if (reader->field_count == MOST_COLUMNS)
            return fail(reader, NULL, "more than 1024 columns");
    return true;
}

/* The next one that is not blank. */
static bool read_line(struct reader *reader) {
    int code;
    while (gzgets(reader->file, reader->line, sizeof reader->line)) {
        if (!reader->line_number++ && strncmp(reader->line, "\xef\xbb\xbf", 3) == 0)
            memmove(reader->line, reader->line + 3, strlen(reader->line) - 2);
        if (strlen(reader->line) == sizeof reader->line - 1)
            return fail(reader, NULL, "a line longer than 64 KiB");
        reader->line[strcspn(reader->line, "\r\n")] = 0;
        if (reader->line[strspn(reader->line, " \t,;")])
            return split_line(reader);
    }
    gzerror(reader->file, &code);
    return code != Z_OK &&
           fail(reader, NULL, code == Z_ERRNO ? strerror(errno) : "the compressed data are damaged or cut short");
}

static const char *keep_text(struct reader *reader, const char *text) {
    json_t *kept = json_from_bytes(text);
    return json_array_append_new(reader->recording->texts, kept) == 0 ? json_string_value(kept) : "";
}

static bool read_header(struct reader *reader) {
    size_t params = 0;
    if (!read_line(reader))
        return !reader->has_failed && fail(reader, NULL, "the file is empty");
    while (params < reader->field_count && strcasecmp(reader->fields[params], "time_ms") != 0)
        params++;
    if (!params || params + 1 >= reader->field_count || strcasecmp(reader->fields[params + 1], "status") != 0)
        return fail(reader, reader->fields[0], "expected the params' names, then time_ms and status");
    if (params > GPUTUNE_MOST_PARAMS)
        return fail(reader, reader->fields[GPUTUNE_MOST_PARAMS], "more than 16 params");
    reader->recording->param_count = params;
    for (size_t column = 0; column < reader->field_count; column++) {
        for (size_t earlier = 0; earlier < column; earlier++)
            if (!strcmp(reader->fields[earlier], reader->fields[column]))
                return fail(reader, reader->fields[column], "this column's name is taken");
        reader->columns[reader->column_count++] = keep_text(reader, reader->fields[column]);
    }
    return true;
}

static bool read_value(struct reader *reader, unsigned param) {
    char *field = reader->fields[param], *end;
    errno = 0;
    struct gputune_value value = {GPUTUNE_NUMBER, strtoll(field, &end, 10), NULL};
    if (errno == ERANGE && !*end)
        return fail(reader, field, "this number needs more than 64 bits");
    __typeof__(*reader->recording->values) *values = &reader->recording->values[param];
    unsigned *digit = LIST_ADD(reader->digits);
    if (!digit || !*field)
        return fail(reader, field, digit ? "expected a value" : "out of memory");
    if (*end && !(end != field && *end == '.' && !end[1 + strspn(end + 1, "0")])) /* 16.0 is 16 */
        value = (struct gputune_value){GPUTUNE_IDENTIFIER, 0, field};
    while (*digit < values->count && !values_equal(&values->items[*digit], &value))
        ++*digit;
    if (*digit < values->count)
        return true;
    if (values->count == MOST_VALUES || !LIST_ADD(*values))
        return fail(reader, field, "more than 4096 values of one param");
    value.identifier = value.identifier ? keep_text(reader, field) : NULL;
    values->items[*digit] = value;
    return true;
}

static bool parse_number(const char *field, double *number) {
    char *end;
    *number = strtod(field, &end);
    return *field && !*end && isfinite(*number);
}

static bool read_measurements(struct reader *reader, struct recorded_row *row) {
    size_t time = reader->recording->param_count;
    const char *status = reader->fields[time + 1];
    double number;
    row->status = !strcmp(status, "ok")               ? STATUS_OK
                  : !strcmp(status, "compile_failed") ? STATUS_COMPILE_ERROR
                                                      : STATUS_CRASHED;
    if (row->status == STATUS_CRASHED && strcmp(status, "runtime_failed") != 0 && strcmp(status, "failed") != 0)
        return fail(reader, status, "expected ok, compile_failed, runtime_failed or failed");
    if (row->status != STATUS_OK)
        return true;
    if (!parse_number(reader->fields[time], &number) || number <= 0 || !isfinite(1e3 * number))
        return fail(reader, reader->fields[time], "expected a time in milliseconds, above zero");
    row->time_us = 1e3 * number;
    for (size_t column = time + 2; column < reader->column_count; column++) {
        if (strncmp(reader->columns[column], counter_prefix, strlen(counter_prefix)) != 0 || !*reader->fields[column])
            continue;
        if (!parse_number(reader->fields[column], &number))
            return fail(reader, reader->fields[column], "expected a number");
        row->counters = row->counters ?: json_object();
        json_object_set_new(row->counters, reader->columns[column] + strlen(counter_prefix), json_real(number));
    }
    return true;
}

static bool read_row(struct reader *reader) {
    if (reader->field_count != reader->column_count)
        return fail(reader, reader->fields[reader->field_count - 1],
                    phrase_format("expected %zu fields, not %zu", reader->column_count, reader->field_count).text);
    struct recorded_row *row = reader->recording->rows.count < MOST_ROWS ? LIST_ADD(reader->recording->rows) : NULL;
    if (!row)
        return fail(reader, NULL, "more than 2^20 rows");
    row->line = reader->line_number;
    for (unsigned param = 0; param < reader->recording->param_count; param++)
        if (!read_value(reader, param))
            return false;
    return read_measurements(reader, row);
}

/* A row's point depends on how many values each param has, which is known only at the end. */
static bool number_rows(struct reader *reader) {
    struct recording *recording = reader->recording;
    double size = 1;
    for (unsigned param = 0; param < recording->param_count; param++) {
        recording->params[param] = (struct gputune_param){reader->columns[param], recording->values[param].items,
                                                          recording->values[param].count, 0};
        size *= (double)recording->values[param].count;
    }
    if (!recording->rows.count || size > MOST_POINTS)
        return fail(reader, NULL,
                    size > MOST_POINTS ? "the values make more than 2^26 combinations" : "there are no rows");
    const unsigned *digit = reader->digits.items;
    LIST_EACH (row, recording->rows) {
        for (unsigned param = 0; param < recording->param_count; param++)
            row->point = row->point * recording->params[param].value_count + *digit++;
        reader->line_number = row->line;
        if (recording_row(recording, row->point))
            return fail(
                reader, NULL,
                phrase_format("these values are on line %zu already", recording_row(recording, row->point)->line).text);
        if (!index_set(&recording->by_point, row->point, row - recording->rows.items))
            return fail(reader, NULL, "out of memory");
    }
    return true;
}

bool recording_read(struct recording *recording, const char *path, FILE *errors) {
    *recording = (struct recording){.texts = json_array()};
    struct reader *reader = calloc(1, sizeof *reader);
    if (!reader || !(reader->file = gzopen(path, "rbe"))) {
        fprintf(errors, "gputune: error: cannot read %s: %s\n", path, strerror(errno));
        free(reader);
        return false;
    }
    reader->recording = recording;
    reader->path = path;
    reader->errors = errors;
    bool is_whole = read_header(reader);
    while (is_whole && read_line(reader))
        is_whole = read_row(reader);
    is_whole = is_whole && !reader->has_failed && number_rows(reader);
    gzclose(reader->file);
    free(reader->digits.items);
    free(reader);
    return is_whole;
}

void recording_destroy(struct recording *recording) {
    LIST_EACH (row, recording->rows)
        json_decref(row->counters);
    for (unsigned param = 0; param < recording->param_count; param++)
        free(recording->values[param].items);
    free(recording->rows.items);
    index_clear(&recording->by_point);
    json_decref(recording->texts);
}

const struct recorded_row *recording_row(const struct recording *recording, size_t point) {
    size_t position;
    return index_find(&recording->by_point, point, &position) ? &recording->rows.items[position] : NULL;
}
