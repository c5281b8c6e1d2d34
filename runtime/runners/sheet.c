#include "runners/sheet.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TITLE_LINES = 50 };
static const char digits[] = "0123456789";

struct sheet *sheet_open(const char *path, FILE *errors) {
    struct sheet *sheet = calloc(1, sizeof *sheet);
    if (!sheet || !(sheet->file = gzopen(path, "rbe"))) {
        fprintf(errors, "gputune: error: cannot read %s: %s\n", path, strerror(errno));
        free(sheet);
        return NULL;
    }
    sheet->path = path;
    sheet->errors = errors;
    return sheet;
}

void sheet_close(struct sheet *sheet) {
    gzclose(sheet->file);
    free(sheet);
}

bool sheet_fail(struct sheet *sheet, const char *field, const char *message) {
    int column = field ? (int)(field - sheet->cut) : 0;
    if (sheet->has_failed)
        return false;
    fprintf(sheet->errors, "%s:%zu:%d: error: %s\n", sheet->path, sheet->line_number ?: 1, column + 1, message);
    for (int index = 0; field && index < column + 80 && sheet->row[index]; index++)
        fputc(iscntrl((unsigned char)sheet->row[index]) ? ' ' : sheet->row[index], sheet->errors);
    if (field)
        fprintf(sheet->errors, "\n%*s^\n", column, "");
    sheet->has_failed = true;
    return false;
}

/* Into the row, from `start` on. */
static bool read_line(struct sheet *sheet, size_t start) {
    size_t length = start;
    int byte, code;
    sheet->line_number = start ? sheet->line_number : sheet->lines_read + 1;
    while ((byte = gzgetc(sheet->file)) > 0 && byte != '\n' && byte != '\r' && length < sizeof sheet->row - 2)
        sheet->row[length++] = (char)byte;
    sheet->row[length] = 0;
    if (!byte || length >= sizeof sheet->row - 2)
        return sheet_fail(sheet, NULL, byte ? "a row longer than 64 KiB" : "this is not UTF-8 text; save it as CSV");
    if (byte == '\r' && (byte = gzgetc(sheet->file)) != '\n' && byte >= 0)
        gzungetc(byte, sheet->file);
    if (byte < 0 && (gzerror(sheet->file, &code), code != Z_OK))
        return sheet_fail(sheet, NULL,
                          code == Z_ERRNO ? strerror(errno) : "the compressed data are damaged or cut short");
    if (!sheet->lines_read++ && strncmp(sheet->row, "\xef\xbb\xbf", 3) == 0)
        memmove(sheet->row, sheet->row + 3, length - 2);
    return byte >= 0 || length > start;
}

/* A space, a tab or a no-break space. */
static size_t blank_length(const char *at, char separator) {
    return *at == ' ' || (*at == '\t' && separator != '\t') ? 1 : strncmp(at, "\xc2\xa0", 2) == 0 ? 2 : 0;
}

/* Undoes sheet_write_text(). */
static void drop_apostrophes(char *text) {
    char *out = text;
    for (char previous = ';'; *text; text++) {
        bool is_dropped = previous == ';' && *text == '\'';
        previous = *text;
        if (!is_dropped)
            *out++ = *text;
    }
    *out = 0;
}

/* Returns where the field ends in the row, or null if it leaves a quote open. */
static const char *cut_field(struct sheet *sheet, const char *at) {
    while (blank_length(at, sheet->separator))
        at += blank_length(at, sheet->separator);
    char *field = sheet->cut + (at - sheet->row), *out = field, *end = field;
    bool is_quoted = *at == '"';
    for (at += is_quoted; *at && (is_quoted || *at != sheet->separator);) {
        size_t blank = is_quoted ? 0 : blank_length(at, sheet->separator);
        if (is_quoted && *at == '"' && *++at != '"') {
            is_quoted = false;
            continue;
        }
        out = mempcpy(out, at, blank ?: 1);
        at += blank ?: 1;
        end = blank ? end : out;
    }
    *end = 0;
    drop_apostrophes(field);
    sheet->fields[sheet->field_count++] = field;
    return is_quoted ? NULL : at;
}

/* False if a quote is left open. */
static bool split_row(struct sheet *sheet) {
    sheet->field_count = 0;
    const char *at = cut_field(sheet, sheet->row);
    while (at && *at && sheet->field_count < SHEET_MOST_COLUMNS)
        at = cut_field(sheet, at + 1);
    if (at && at[strspn(at, (char[]){sheet->separator, 0})])
        sheet_fail(sheet, NULL, "more than 1024 columns");
    while (at && sheet->field_count && !*sheet->fields[sheet->field_count - 1])
        sheet->field_count--;
    return at;
}

static bool has_field(const struct sheet *sheet, const char *name) {
    for (size_t index = 0; index < sheet->field_count; index++)
        if (!strcasecmp(sheet->fields[index], name))
            return true;
    return false;
}

bool sheet_read_header(struct sheet *sheet, const char *name) {
    while (sheet->lines_read < MOST_TITLE_LINES && read_line(sheet, 0))
        for (const char *separator = ",;\t|"; *separator; separator++) {
            sheet->separator = *separator;
            if (split_row(sheet) && has_field(sheet, name))
                return !sheet->has_failed;
        }
    sheet->line_number = 1;
    return false;
}

/* A quoted field may go on over several lines. */
static bool finish_row(struct sheet *sheet) {
    for (size_t start = 0; (start && !strchr(sheet->row + start, '"')) || !split_row(sheet);) {
        start += strlen(sheet->row + start);
        sheet->row[start++] = '\n';
        if (!read_line(sheet, start))
            return sheet_fail(sheet, sheet->fields[sheet->field_count - 1], "this quote is never closed");
    }
    return !sheet->has_failed;
}

bool sheet_read_row(struct sheet *sheet) {
    while (read_line(sheet, 0) && finish_row(sheet))
        if (sheet->field_count)
            return true;
    return false;
}

static bool looks_like_thousands(const char *number) {
    number += *number == '-' || *number == '+';
    size_t whole = strspn(number, digits);
    return whole >= 1 && whole <= 3 && *number != '0' && number[whole] && strchr(".,", number[whole]) &&
           strspn(number + whole + 1, digits) == 3 && !number[whole + 4];
}

static void note_mark(struct sheet *sheet, struct mark_use *use, const char *number) {
    if (!looks_like_thousands(number)) {
        use->is_decimal = true;
    } else if (!use->doubtful_line) {
        use->doubtful_line = sheet->line_number;
        use->doubtful = phrase_format("%s", number);
    }
}

bool sheet_number(struct sheet *sheet, const char *field, double *number) {
    char plain[64], *end;
    size_t length = strspn(field, "0123456789+-.,eE"), mark = strcspn(field, ".,");
    if (!length || field[length] || length >= sizeof plain)
        return false;
    memcpy(plain, field, length + 1);
    plain[mark] = field[mark] ? '.' : 0;
    *number = strtod(plain, &end);
    if (*end || !isfinite(*number))
        return false;
    if (field[mark])
        note_mark(sheet, field[mark] == '.' ? &sheet->point : &sheet->comma, field);
    return true;
}

static bool check_mark(struct sheet *sheet, const struct mark_use *use, const struct mark_use *other, bool is_usual) {
    if (!use->doubtful_line || (!other->is_decimal && (use->is_decimal || (is_usual && !other->doubtful_line))))
        return true;
    sheet->line_number = use->doubtful_line;
    return sheet_fail(sheet, NULL,
                      phrase_format("%s may be a fraction or thousands; save the numbers with one decimal mark and no "
                                    "separators of thousands",
                                    use->doubtful.text)
                          .text);
}

bool sheet_check_marks(struct sheet *sheet) {
    return check_mark(sheet, &sheet->comma, &sheet->point, sheet->separator == ';') &&
           check_mark(sheet, &sheet->point, &sheet->comma, true);
}

static bool begins_formula(const char *text) {
    while (*text && (unsigned char)*text <= ' ')
        text++;
    return *text && strchr("=+-@'\"", *text);
}

/* A spreadsheet would save it in a spelling of its own. */
static bool looks_like_value(const char *text) {
    return (*text && !text[strspn(text, "0123456789 .,:/()$%eE+-")] && strpbrk(text, digits) && !isalpha(*text)) ||
           !strcasecmp(text, "true") || !strcasecmp(text, "false");
}

/* Where semicolons separate, a spreadsheet begins a cell after each, whatever our quotes say. */
void sheet_write_text(FILE *out, const char *text) {
    const char *quote = strpbrk(text, ",;\" ") ? "\"" : "";
    fputs(quote, out);
    for (const char *at = text; *at; at++) {
        if (at == text ? begins_formula(at) || looks_like_value(at) : at[-1] == ';' && begins_formula(at))
            fputc('\'', out);
        if (*at == '"')
            fputc('"', out);
        fputc(iscntrl((unsigned char)*at) ? '?' : *at, out);
    }
    fputs(quote, out);
}

/* Spreadsheets keep 15 digits of a number, and all of a text. */
void sheet_write_integer(FILE *out, long long number) {
    fprintf(out, "%s%lld", fabs((double)number) < 1e15 ? "" : "'", number);
}

/* What has an exponent may be saved again with three digits. Where the decimal mark is a comma, 1.234 would become
 * 1234. */
void sheet_write_real(FILE *out, double number) {
    struct phrase text = phrase_format("%.15g", number);
    const char *exponent = strchr(text.text, 'e');
    int power = exponent ? (int)strtol(exponent + 1, NULL, 10) : 0;
    if (exponent && abs(power) <= 20) {
        int decimals = (int)strspn(text.text + strcspn(text.text, ".e") + 1, digits); /* a sign follows the e */
        text = phrase_format("%.*f", decimals > power ? decimals - power : 0, number);
    }
    fprintf(out, "%s%s", text.text, looks_like_thousands(text.text) ? "0" : "");
}
