/* Outcomes as the JUnit XML that CI services show. */
#pragma once
#include "cli/testing/outcomes.h"

/* The file's path names the suite, and each kernel a class. Returns an exit status. */
int junit_write(const char *path, const char *suite, outcome_list outcomes);
