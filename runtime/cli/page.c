#include "cli/page.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAGE_WIDTH = 80 };

static bool breaks_words;

void page_break_long_words(void) {
    breaks_words = true;
}

static bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

/* How much of the text goes on one line. Counting bytes, it never underrates a width. */
static size_t line_length(const char *text, size_t width) {
    if (strnlen(text, width + 1) <= width)
        return strlen(text);
    const char *space = memrchr(text, ' ', width + 1);
    if (space && space != text)
        return (size_t)(space - text);
    if (!breaks_words)
        return strcspn(text + 1, " ") + 1;
    while (width > 1 && continues_character(text[width]))
        width--;
    return width;
}

void page_disarm(char *text) {
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        if (*at == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) /* UTF-8 for the second range of controls */
            at[0] = at[1] = '?';
        else if (*at < ' ' || *at == 0x7f)
            *at = '?';
    }
}

static bool has_colour(void) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(refusal && *refusal) && terminal && strcmp(terminal, "dumb") != 0 && isatty(STDOUT_FILENO);
}

static void print_lines(enum style style, const char *lead, const char *format, va_list arguments) {
    static const char *const codes[] = {
        [STYLE_HEADING] = "\033[1m", [STYLE_GOOD] = "\033[32m", [STYLE_BAD] = "\033[31m"};
    bool is_styled = style != STYLE_PLAIN && has_colour();
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        return;
    page_disarm(text);
    int indent = (int)strnlen(lead, PAGE_WIDTH / 2);
    for (const char *rest = text; *rest; lead = "") {
        size_t length = line_length(rest, PAGE_WIDTH - indent);
        printf("%-*.*s%s%.*s%s\n", indent, indent, lead, is_styled ? codes[style] : "", (int)length, rest,
               is_styled ? "\033[0m" : "");
        rest += length + strspn(rest + length, " ");
    }
    free(text);
}

void page_line(const char *lead, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_lines(STYLE_PLAIN, lead, format, arguments);
    va_end(arguments);
}

void page_styled(enum style style, const char *lead, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_lines(style, lead, format, arguments);
    va_end(arguments);
}

struct phrase page_cell(const char *text, size_t width) {
    size_t length = strnlen(text, width + 1), characters = 0;
    bool is_cut = length > width;
    for (length = is_cut ? width - 1 : length; is_cut && length && continues_character(text[length]);)
        length--;
    struct phrase cell = phrase_format("%.*s%s", (int)length, text, is_cut ? "~" : "");
    page_disarm(cell.text);
    for (const char *at = cell.text; *at; at++)
        characters += !continues_character(*at);
    phrase_add(&cell, "%*s", (int)(width - characters), "");
    return cell;
}

struct phrase count_text(double count, const char *noun) {
    return phrase_format("%.0f %s%s", count, noun, count == 1 ? "" : "s");
}

const char *list_separator(size_t index, size_t count) {
    return index == 0 ? "" : index + 1 == count ? " and " : ", ";
}

struct phrase amount_text(double amount, const char *unit) {
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t step = 0;
    for (; amount >= 999.5 && step < 4; step++)
        amount /= 1000;
    return phrase_format("%.3g%s%s%s", amount, step || *unit ? " " : "", prefixes[step], unit);
}
