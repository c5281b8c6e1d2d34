#include "system/helper.h"

#include "system/clock.h"
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_VARIABLES = 1024 };
static const double ending_timeout_s = 2;

static bool starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && strncmp(text, *prefixes, strlen(*prefixes)) != 0)
        prefixes++;
    return *prefixes;
}

static void choose_environment(const struct helper_environment *wanted, char *variables[MOST_VARIABLES]) {
    size_t count = 0;
    for (char **variable = environ; variable && *variable && count + 1 < MOST_VARIABLES; variable++)
        if (starts_with_any(*variable, wanted->kept) && !starts_with_any(*variable, wanted->dropped))
            variables[count++] = *variable;
    variables[count] = NULL;
}

static int arrange_descriptors(posix_spawn_file_actions_t *actions, int socket) {
    int code = posix_spawn_file_actions_adddup2(actions, socket, HELPER_SOCKET);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        code = code ?: posix_spawn_file_actions_addopen(actions, standard, "/dev/null", O_RDWR, 0);
    return code;
}

static int reset_signals(posix_spawnattr_t *attributes) {
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    return posix_spawnattr_setsigdefault(attributes, &all) ?: posix_spawnattr_setsigmask(attributes, &none)
           ?: posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
}

/* Returns zero or an errno. */
static int spawn(const char *const *words, const struct helper_environment *environment, int socket) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    char *variables[MOST_VARIABLES];
    pid_t child = 0;
    choose_environment(environment, variables);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    int code = arrange_descriptors(&actions, socket) ?: reset_signals(&attributes);
    code = code ?: posix_spawn(&child, words[0], &actions, &attributes, (char *const *)words, variables);
    /* The child leaves a grandchild and ends at once. */
    while (!code && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return code;
}

int helper_start(const char *const *words, const struct helper_environment *environment) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return -1;
    int code = spawn(words, environment, sockets[1]);
    close(sockets[1]);
    if (code)
        close(sockets[0]);
    errno = code;
    return code ? -1 : sockets[0];
}

/* The program's signals may interrupt the wait any number of times. */
static bool wait_for(int socket, short events, double timeout_s) {
    struct pollfd wanted = {socket, events, 0};
    double deadline_s = clock_now_s() + timeout_s;
    while (poll(&wanted, 1, (int)ceil(1e3 * fmin(fmax(deadline_s - clock_now_s(), 0), 60))) <= 0)
        if (clock_now_s() >= deadline_s)
            return false;
    return true;
}

bool helper_await(int socket, double timeout_s) {
    return wait_for(socket, POLLIN, timeout_s);
}

void helper_end(int socket) {
    shutdown(socket, SHUT_WR);
    wait_for(socket, 0, ending_timeout_s);
    close(socket);
}

bool helper_detach(void) {
    int type;
    if (getsockopt(HELPER_SOCKET, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) != 0)
        return false;
    /* As a grandchild it is not the program's to wait for, and away from the terminal no Ctrl-C ends its work. */
    if (fork() != 0)
        _exit(0);
    setsid();
    closefrom(HELPER_SOCKET + 1);
    return true;
}
