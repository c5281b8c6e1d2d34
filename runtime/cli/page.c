#include "cli/page.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_WIDTH = 80 };

/* How much of the text goes on one line. A word longer than a line stays whole. */
static size_t line_length(const char *text, size_t width) {
    if (strlen(text) <= width)
        return strlen(text);
    const char *space = memrchr(text, ' ', width + 1);
    return space && space != text ? (size_t)(space - text) : strcspn(text + 1, " ") + 1;
}

void page_disarm(char *text) {
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = '?';
}

void page_line(const char *lead, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int written = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (written < 0)
        return;
    page_disarm(text);
    int indent = (int)strlen(lead);
    for (const char *rest = text; *rest; lead = "") {
        size_t length = line_length(rest, PAGE_WIDTH - indent);
        printf("%-*s%.*s\n", indent, lead, (int)length, rest);
        rest += length + strspn(rest + length, " ");
    }
    free(text);
}

const char *field_text(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name)) ?: "";
}

double field_number(const json_t *object, const char *name) {
    return json_number_value(json_object_get(object, name));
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
