#include "compile/mangled.h"

#include "core/phrase.h"
#include <ctype.h>
#include <stdint.h>
#include <string.h>

/* An unnamed namespace has another name in each compilation, so a difference there cannot rule a name out. */
enum { ANOTHER_NAMESPACE = 1 << 20 };

/* Returns what follows the identifier, or null. */
static const char *split(const char *name, const char *identifier, size_t *prefix_length) {
    struct phrase part = phrase_format("%zu%s", strlen(identifier), identifier);
    const char *at = strncmp(name, "_Z", 2) == 0 ? strstr(name, part.text) : NULL;
    *prefix_length = at ? (size_t)(at - name) : 0;
    return at ? at + strlen(part.text) : strcmp(name, identifier) == 0 ? "" : NULL;
}

bool mangled_has_identifier(const char *name, const char *identifier) {
    size_t prefix_length;
    return split(name, identifier, &prefix_length);
}

/* Of one such as Li64E or Lin1E; zero if none begins here. */
static size_t literal_length(const char *text) {
    if (text[0] != 'L' || !islower((unsigned char)text[1]))
        return 0;
    size_t head = 2 + (text[2] == 'n'), digits = strspn(text + head, "0123456789");
    return digits && text[head + digits] == 'E' ? head + digits + 1 : 0;
}

size_t mangled_differences(const char *first, const char *first_identifier, const char *second,
                           const char *second_identifier) {
    size_t first_prefix, second_prefix;
    const char *left = split(first, first_identifier, &first_prefix),
               *right = split(second, second_identifier, &second_prefix);
    size_t count = first_prefix == second_prefix && !strncmp(first, second, first_prefix) ? 0 : ANOTHER_NAMESPACE;
    while (left && right && *left && *left == *right) {
        size_t left_length = literal_length(left), right_length = literal_length(right);
        bool are_literals = left_length && right_length;
        count += are_literals && (left_length != right_length || strncmp(left, right, left_length) != 0);
        left += are_literals ? left_length : 1;
        right += are_literals ? right_length : 1;
    }
    return left && right && *left == *right ? count : SIZE_MAX;
}
