/* A text file, gzip'd or not, as lines of words and numbers. Its errors give the line, the column and a caret. */
#pragma once
#include "sparse.h"
#include <locale.h>
#include <stdbool.h>
#include <zlib.h>

enum { LONGEST_LINE = 4096 };

struct lines {
    const char *path;
    gzFile file;
    locale_t locale; /* "C", whatever the program's own */
    long long number;
    char text[LONGEST_LINE + 1];
    int length;
    int word, word_end; /* the last one taken */
    enum sparse_status status;
};

/* Each function that returns false has set `status`, unless it has only met the end. */
bool sparse_lines_open(struct lines *lines, const char *path);
void sparse_lines_close(struct lines *lines);

/* The next that is not blank. */
bool sparse_lines_next(struct lines *lines);
/* The next that is no comment either. */
bool sparse_lines_next_data(struct lines *lines);

/* Takes a word, in any letter case. Returns its place in `words`, which ends with null, or -1. */
int sparse_lines_take_choice(struct lines *lines, const char *const *words);
bool sparse_lines_take_integer(struct lines *lines, const char *what, long long least, long long most,
                               long long *integer);
bool sparse_lines_take_real(struct lines *lines, double *real);
bool sparse_lines_take_end(struct lines *lines);

/* Points at the last word taken. Only the first failure counts. */
__attribute__((format(printf, 2, 3))) bool sparse_lines_fail(struct lines *lines, const char *format, ...);
