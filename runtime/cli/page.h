/* Lines of text on stdout. */
#pragma once
#include "core/phrase.h"
#include <stdbool.h>

/* Turns control characters into '?'. */
void page_disarm(char *text);
/* Prints `lead`, then the text, disarmed and wrapped to 80 columns under its own beginning. */
void page_line(const char *lead, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The same in colour, on a terminal and unless NO_COLOR is set. The lead stays plain. */
enum style { STYLE_PLAIN, STYLE_HEADING, STYLE_GOOD, STYLE_BAD };
void page_styled(enum style style, const char *lead, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* Without this, a word longer than a line stays whole, as a path that the user is to copy should. */
void page_break_long_words(void);
/* The text, disarmed, and padded or cut to the width. */
struct phrase page_cell(const char *text, size_t width);

/* "1 trial", "3 trials" */
struct phrase count_text(double count, const char *noun);
/* What comes before this one of `count` items, as in "a, b and c". */
const char *list_separator(size_t index, size_t count);
/* "12.6 MB", or with an empty unit "12.6 M" */
struct phrase amount_text(double amount, const char *unit);
