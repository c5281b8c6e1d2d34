/* The host program for a file's tests: the harness from include/gputune/test, the file, and code for each test. */
#pragma once
#include "testing/writer.h"

struct host_options {
    const char *prefix; /* of the installed tree */
    const char *path;   /* by which the program includes the user's file */
    bool renumbers;     /* the compiler and the log name the user's lines; people would rather not read that */
};

/* Null, with errno set, if the harness cannot be read. */
const char *host_program(test_list tests, const struct host_options *options);

/* A host program's tuned launches after the user's own text, which is enough to analyse them. */
struct host_sketch {
    struct writer writer;
    VECTOR(size_t) test_ends; /* in the text, for each test */
    test_list tests;
};
struct host_sketch host_sketch(struct unit *unit, test_list tests);
/* The test that this offset of the sketch belongs to; null in the user's own text. */
const struct test *host_sketch_test_at(const struct host_sketch *sketch, size_t offset);
