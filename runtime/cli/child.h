/* Runs another program to its end. No shell is involved. */
#pragma once

enum { KEEPS_OUTPUT = 1, KEEPS_ERRORS = 2 };

struct child {
    int status;            /* as a shell would give it: 127 if it could not start, and `errors` then says why */
    int signal;            /* that ended it, or 0 */
    char *output, *errors; /* what was kept, or else empty */
};

/* `words` ends with null, and begins with a path. What is not kept goes where this process's own does. */
struct child child_run(const char *const *words, unsigned keeps);
void child_forget(struct child *child);

/* From now on a signal that would end this process goes to the running child instead, and no other child starts. So
 * the caller lives to remove its files. */
void children_catch_signals(void);
/* The signal that was caught, or 0. */
int children_caught_signal(void);
