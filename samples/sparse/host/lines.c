#include "host/lines.h"

#include "host/error.h"
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_BEFORE = 60, SHOWN = 100, BUFFER_BYTES = 1 << 18 };

static bool is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

bool sparse_lines_fail(struct lines *lines, const char *format, ...) {
    char cause[400], shown[SHOWN + 1] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    int first = lines->word > SHOWN_BEFORE ? lines->word - SHOWN_BEFORE : 0;
    /* One plain letter for each byte keeps the caret in place, and a binary file off the terminal. */
    for (int index = 0; index < SHOWN && first + index < lines->length; index++) {
        char letter = lines->text[first + index];
        shown[index] = is_blank(letter) ? ' ' : letter < ' ' || letter > '~' ? '?' : letter;
    }
    lines->status = lines->status
                        ?: sparse_fail(SPARSE_BAD_INPUT, "%s:%lld:%d: error: %s\n%s\n%*s", lines->path, lines->number,
                                       lines->word + 1, cause, shown, lines->word - first + 1, "^");
    return false;
}

bool sparse_lines_open(struct lines *lines, const char *path) {
    *lines = (struct lines){.path = path, .locale = newlocale(LC_ALL_MASK, "C", NULL), .file = gzopen(path, "rbe")};
    if (lines->file && lines->locale)
        return gzbuffer(lines->file, BUFFER_BYTES) == 0;
    lines->status = sparse_fail(SPARSE_SYSTEM_FAILED, "cannot open %s: %s", path, strerror(errno));
    return false;
}

void sparse_lines_close(struct lines *lines) {
    gzclose(lines->file);
    if (lines->locale)
        freelocale(lines->locale);
}

static bool check_stream(struct lines *lines) {
    int code;
    gzerror(lines->file, &code);
    if (code == Z_ERRNO)
        lines->status = sparse_fail(SPARSE_SYSTEM_FAILED, "cannot read %s: %s", lines->path, strerror(errno));
    else if (code)
        sparse_lines_fail(lines, "the gzip stream is %s", code == Z_BUF_ERROR ? "cut short" : "damaged");
    return !code;
}

static bool is_comment(const struct lines *lines) {
    return lines->text[strspn(lines->text, " \t")] == '%';
}

/* Ends at LF, CRLF or CR. Only a comment may be longer than the buffer. */
static bool read_line(struct lines *lines) {
    int letter;
    lines->number++;
    lines->length = lines->word = lines->word_end = 0;
    while ((letter = gzgetc(lines->file)) >= 0 && letter != '\n' && letter != '\r') {
        if (lines->length < LONGEST_LINE)
            lines->text[lines->length++] = (char)letter;
        else if (!is_comment(lines))
            return sparse_lines_fail(lines, "the line is longer than %d bytes", LONGEST_LINE);
        if (lines->number == 1 && lines->length == 3 && memcmp(lines->text, "\xef\xbb\xbf", 3) == 0)
            lines->length = 0;
    }
    lines->text[lines->length] = 0;
    int following = letter == '\r' ? gzgetc(lines->file) : '\n';
    if (following >= 0 && following != '\n')
        gzungetc(following, lines->file);
    return letter >= 0 || (check_stream(lines) && lines->length);
}

bool sparse_lines_next(struct lines *lines) {
    while (read_line(lines))
        if ((int)strspn(lines->text, " \t") < lines->length)
            return true;
    return false;
}

bool sparse_lines_next_data(struct lines *lines) {
    while (sparse_lines_next(lines))
        if (!is_comment(lines))
            return true;
    return false;
}

/* Returns its length. */
static int take_word(struct lines *lines) {
    for (lines->word = lines->word_end; is_blank(lines->text[lines->word]);)
        lines->word++;
    for (lines->word_end = lines->word; lines->word_end < lines->length && !is_blank(lines->text[lines->word_end]);)
        lines->word_end++;
    return lines->word_end - lines->word;
}

int sparse_lines_take_choice(struct lines *lines, const char *const *words) {
    size_t length = take_word(lines);
    for (int index = 0; words[index]; index++)
        if (strlen(words[index]) == length &&
            strncasecmp_l(lines->text + lines->word, words[index], length, lines->locale) == 0)
            return index;
    return -1;
}

bool sparse_lines_take_integer(struct lines *lines, const char *what, long long least, long long most,
                               long long *integer) {
    char *end;
    int length = take_word(lines);
    *integer = strtoll(lines->text + lines->word, &end, 10);
    if (!length || end != lines->text + lines->word_end)
        return sparse_lines_fail(lines, "expected %s, as a whole number", what);
    return (*integer >= least && *integer <= most) ||
           sparse_lines_fail(lines, "%s must be from %lld to %lld", what, least, most);
}

bool sparse_lines_take_real(struct lines *lines, double *real) {
    char *end;
    int length = take_word(lines);
    errno = 0;
    *real = strtod_l(lines->text + lines->word, &end, lines->locale);
    if (*end == 'd' || *end == 'D') { /* Fortran's exponent */
        char *mark = end, letter = *end;
        *mark = 'e';
        *real = strtod_l(lines->text + lines->word, &end, lines->locale);
        *mark = letter;
    }
    if (!length || end != lines->text + lines->word_end)
        return sparse_lines_fail(lines, "expected a number");
    return !(errno == ERANGE && isinf(*real)) || sparse_lines_fail(lines, "this number is too large for a double");
}

bool sparse_lines_take_end(struct lines *lines) {
    return !take_word(lines) || sparse_lines_fail(lines, "expected the end of the line");
}
