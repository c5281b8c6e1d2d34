#include "core/phrase.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct phrase phrase_format(const char *format, ...) {
    struct phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

void phrase_add(struct phrase *phrase, const char *format, ...) {
    size_t length = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + length, sizeof phrase->text - length, format, arguments);
    va_end(arguments);
}

json_t *json_from_bytes(const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    struct phrase plain = phrase_format("%s", text);
    for (char *at = plain.text; *at; at++)
        if (*at & 0x80)
            *at = '?';
    return json_string(plain.text);
}
