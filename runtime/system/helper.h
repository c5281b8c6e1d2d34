/* gputune's helper programs. Each is detached from the program, has default signals, talks over one socket, and ends
 * when that closes. */
#pragma once
#include <stdbool.h>

enum { HELPER_SOCKET = 3 };

/* Lists of prefixes, ending with null. */
struct helper_environment {
    const char *const *kept, *const *dropped;
};

/* Returns the socket, or -1 with errno set. */
int helper_start(const char *const *words, const struct helper_environment *environment);
/* Whether there is something to receive, or the helper has gone. */
bool helper_await(int socket, double timeout_s);
/* Waits a little for it to be gone. */
void helper_end(int socket);

/* The helper's own first call. False if no program started it. */
bool helper_detach(void);
