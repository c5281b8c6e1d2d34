#include "cli/child.h"

#include "core/list.h"
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_START = 127, ENDED_BY_SIGNAL = 128 };

static volatile sig_atomic_t running_child, caught_signal;

static void forward(int number) {
    caught_signal = number;
    if (running_child)
        kill(running_child, number);
}

void children_catch_signals(void) {
    static const int endings[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (const int *ending = endings; ending < endings + COUNT_OF(endings); ending++) {
        struct sigaction earlier;
        sigaction(*ending, NULL, &earlier);
        if (earlier.sa_handler != SIG_IGN)
            signal(*ending, forward);
    }
}

int children_caught_signal(void) {
    return caught_signal;
}

/* Closes the file, which may be -1. */
static char *take_text(int file) {
    off_t size = file < 0 ? 0 : lseek(file, 0, SEEK_END);
    char *text = calloc(1, size + 1);
    if (!text || (size && pread(file, text, size, 0) < 0))
        abort();
    if (file >= 0)
        close(file);
    return text;
}

/* Returns an error number. */
static int start_and_wait(const char *const *words, int output, int errors, int *status) {
    posix_spawn_file_actions_t actions;
    pid_t child;
    posix_spawn_file_actions_init(&actions);
    if (output >= 0)
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (errors >= 0)
        posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    int failure = caught_signal ? EINTR : posix_spawn(&child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return failure;
    running_child = child;
    failure = waitpid(child, status, 0) == child ? 0 : errno;
    running_child = 0;
    return failure;
}

struct child child_run(const char *const *words, unsigned keeps) {
    int output = keeps & KEEPS_OUTPUT ? memfd_create("output", MFD_CLOEXEC) : -1;
    int errors = keeps & KEEPS_ERRORS ? memfd_create("errors", MFD_CLOEXEC) : -1, status = 0;
    fflush(stdout);
    int failure = start_and_wait(words, output, errors, &status);
    if (failure && !caught_signal)
        dprintf(errors < 0 ? STDERR_FILENO : errors, "gputune: error: cannot run %s: %s\n", words[0],
                strerror(failure));
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return (struct child){.status = failure  ? CANNOT_START
                                    : signal ? ENDED_BY_SIGNAL + signal
                                             : WEXITSTATUS(status),
                          .signal = signal,
                          .output = take_text(output),
                          .errors = take_text(errors)};
}

void child_forget(struct child *child) {
    free(child->output);
    free(child->errors);
    child->output = child->errors = NULL;
}
