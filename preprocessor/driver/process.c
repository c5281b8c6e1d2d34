#include "driver/process.h"

#include "base/files.h"
#include "base/text.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t running_child, received_signal;

/* nvcc finds its toolkit from the path that it was started by, so a link to it is followed; one to ccache is not. */
static const char *usable_compiler(struct arena *arena, const char *path) {
    const char *real = path_real(arena, path), *self = path_real(arena, "/proc/self/exe");
    if (!real || access(real, X_OK) != 0 || (self && string_equal(real, self)))
        return NULL;
    return string_equal(path_name(real), "nvcc") ? real : path;
}

const char *process_find_nvcc(struct arena *arena, const char *wanted) {
    if (wanted && strchr(wanted, '/'))
        return usable_compiler(arena, wanted);
    const char *search = getenv("PATH"), *found = NULL;
    for (const char *folder = search ? search : ""; *folder && !found; folder += *folder == ':') {
        int length = (int)strcspn(folder, ":");
        found = usable_compiler(
            arena, arena_format(arena, "%.*s%s%s", length, folder, length ? "/" : "./", wanted ? wanted : "nvcc"));
        folder += length;
    }
    return found || wanted ? found : usable_compiler(arena, "/usr/local/cuda/bin/nvcc");
}

const char *process_prefix(struct arena *arena) {
    const char *self = path_real(arena, "/proc/self/exe");
    return self ? path_real(arena, arena_format(arena, "%s..", path_folder(arena, self))) : NULL;
}

static char *const *terminated(struct arena *arena, string_list words) {
    VECTOR_PUSH(arena, words, NULL);
    return (char *const *)words.items;
}

void process_replace(struct arena *arena, string_list words) {
    execv(words.items[0], terminated(arena, words));
}

/* gtpp outlives the signal, to remove its temporary files. */
static void pass_on(int number) {
    received_signal = number;
    if (running_child > 0)
        kill(running_child, number);
}

static void catch_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++)
        if (signal(numbers[index], pass_on) == SIG_IGN)
            signal(numbers[index], SIG_IGN);
}

static const char *read_all(struct arena *arena, int descriptor) {
    struct text text = {.arena = arena};
    char bytes[4096];
    for (ssize_t count; (count = read(descriptor, bytes, sizeof bytes)) > 0;)
        text_append(&text, bytes, (size_t)count);
    return text_string(&text);
}

static int start(struct arena *arena, string_list words, int error_descriptor, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, error_descriptor, STDERR_FILENO);
    int failure = posix_spawn(child, words.items[0], &actions, NULL, terminated(arena, words), environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

struct outcome process_run(struct arena *arena, string_list words) {
    int ends[2] = {-1, -1}, status = 0;
    pid_t child = 0;
    catch_signals();
    int failure = received_signal ? EINTR : pipe2(ends, O_CLOEXEC) != 0 ? errno : start(arena, words, ends[1], &child);
    close(ends[1]);
    running_child = child;
    const char *messages =
        failure ? arena_format(arena, "gtpp: error: cannot run %s: %s\n", words.items[0], strerror(failure))
                : read_all(arena, ends[0]);
    close(ends[0]);
    if (failure || waitpid(child, &status, 0) < 0)
        return (struct outcome){127, true, messages};
    running_child = 0;
    bool was_killed = WIFSIGNALED(status);
    return (struct outcome){was_killed ? 128 + WTERMSIG(status) : WEXITSTATUS(status), was_killed || received_signal,
                            messages};
}
