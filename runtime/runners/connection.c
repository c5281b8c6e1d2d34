#include "runners/connection.h"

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

enum { MOST_VARIABLES = 64 };
static const double greeting_timeout_s = 60, ending_timeout_s = 2;

static bool starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && strncmp(text, *prefixes, strlen(*prefixes)) != 0)
        prefixes++;
    return *prefixes;
}

/* The worker needs the program's driver and GPUs, and none of its preloads, MPI ranks or debugging aids. */
static void choose_environment(char *variables[MOST_VARIABLES]) {
    static const char *const kept[] = {"CUDA_", "LD_LIBRARY_PATH=", "HOME=", "TMPDIR=", NULL};
    static const char *const dropped[] = {"CUDA_LAUNCH_BLOCKING=", "CUDA_INJECTION", "CUDA_ENABLE_",
                                          "CUDA_DEVICE_WAITS_", NULL};
    size_t count = 0;
    for (char **variable = environ; variable && *variable && count + 1 < MOST_VARIABLES; variable++)
        if (starts_with_any(*variable, kept) && !starts_with_any(*variable, dropped))
            variables[count++] = *variable;
    variables[count] = NULL;
}

static int arrange_descriptors(posix_spawn_file_actions_t *actions, int socket) {
    int code = posix_spawn_file_actions_adddup2(actions, socket, WORKER_SOCKET);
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
static int spawn(char *program, int socket) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    char *variables[MOST_VARIABLES];
    pid_t child = 0;
    choose_environment(variables);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    int code = arrange_descriptors(&actions, socket) ?: reset_signals(&attributes);
    code = code ?: posix_spawn(&child, program, &actions, &attributes, (char *[]){program, NULL}, variables);
    /* The child leaves a grandchild and ends at once. */
    while (!code && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return code;
}

bool connection_open(struct connection *connection, struct obstacle *obstacle) {
    int sockets[2];
    if (connection->is_open)
        return true;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return obstruct(obstacle, OBSTACLE_MACHINE, "cannot make a socket for the worker: %s", strerror(errno));
    int code = spawn(connection->program.text, sockets[1]);
    close(sockets[1]);
    if (code) {
        close(sockets[0]);
        return obstruct(obstacle, OBSTACLE_MACHINE, "cannot start %s: %s", connection->program.text, strerror(code));
    }
    connection->socket = sockets[0];
    connection->is_open = true;
    connection->was_greeted = false;
    return true;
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

void connection_close(struct connection *connection) {
    if (!connection->is_open)
        return;
    /* A kernel that it leaves running would disturb the next timing. */
    shutdown(connection->socket, SHUT_WR);
    wait_for(connection->socket, 0, ending_timeout_s);
    close(connection->socket);
    connection->is_open = false;
}

static struct reply lost(void) {
    return (struct reply){.outcome = OUTCOME_LOST, .message = {"the worker process ended without a word"}};
}

static struct reply receive(const struct connection *connection, double timeout_s) {
    struct reply reply;
    if (!wait_for(connection->socket, POLLIN, timeout_s))
        return (struct reply){.outcome = OUTCOME_TIMEOUT,
                              .message = phrase_format("not finished after %.1f s", timeout_s)};
    return recv(connection->socket, &reply, sizeof reply, MSG_DONTWAIT) == sizeof reply ? reply : lost();
}

static struct reply receive_greeting(struct connection *connection) {
    struct reply reply = receive(connection, greeting_timeout_s);
    if (reply.outcome == OUTCOME_DONE && strcmp(reply.message.text, WORKER_GREETING) != 0)
        return (struct reply){.outcome = OUTCOME_FAILED, .message = {"it is of another version than the library"}};
    connection->was_greeted = true;
    return reply;
}

static bool send_request(const struct connection *connection, struct request request, int file) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof file)] = {0};
    struct iovec part = {&request, sizeof request};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    if (file >= 0) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr header = {.cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(control, &header, sizeof header);
        memcpy(control + CMSG_LEN(0), &file, sizeof file);
    }
    return sendmsg(connection->socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT) == sizeof request;
}

struct reply connection_ask(struct connection *connection, struct request request, int file, double timeout_s) {
    if (!connection->is_open)
        return lost();
    struct reply reply =
        connection->was_greeted ? (struct reply){.outcome = OUTCOME_DONE} : receive_greeting(connection);
    if (reply.outcome == OUTCOME_DONE)
        reply = send_request(connection, request, file) ? receive(connection, timeout_s) : lost();
    if (reply.outcome >= OUTCOME_FAULT)
        connection_close(connection);
    return reply;
}
