#include "driver/process.h"

#include "base/files.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t running_child, received_signal;

static bool is_gtpp(struct arena *arena, const char *path) {
    const char *real = path_real(arena, path), *self = path_real(arena, "/proc/self/exe");
    return real && self && string_equal(real, self);
}

/* nvcc finds its toolkit from the path that it was started by, so a link to it is followed; one to ccache is not.
 * Nor is a link to its folder: the toolkit's path goes into the code, by way of __FILE__ and line information. */
static const char *usable_compiler(struct arena *arena, const char *path, bool takes_stand_in) {
    const char *real = path_real(arena, path);
    struct stat status;
    if (!real || access(real, X_OK) != 0 || is_gtpp(arena, path) || lstat(path, &status) != 0)
        return NULL;
    if (!S_ISLNK(status.st_mode))
        return S_ISREG(status.st_mode) ? path : NULL;
    if (string_equal(path_name(real), "nvcc"))
        return real;
    return takes_stand_in ? path : NULL;
}

static string_list candidates_on_path(struct arena *arena, const char *name) {
    string_list paths = {0};
    const char *search = getenv("PATH");
    for (const char *folder = search ? search : ""; *folder; folder += *folder == ':') {
        int length = (int)strcspn(folder, ":");
        VECTOR_PUSH(arena, paths, arena_format(arena, "%.*s%s%s", length, folder, length ? "/" : "./", name));
        folder += length;
    }
    return paths;
}

const char *process_find_nvcc(struct arena *arena, const char *wanted) {
    if (wanted && strchr(wanted, '/') && !is_gtpp(arena, wanted))
        return usable_compiler(arena, wanted, true);
    const char *name = wanted && !strchr(wanted, '/') ? wanted : "nvcc", *found = NULL;
    string_list paths = candidates_on_path(arena, name);
    /* Where gtpp stands in for nvcc, another stand-in such as ccache would look for nvcc and start gtpp again. */
    bool takes_stand_in = true;
    VECTOR_EACH (path, paths)
        takes_stand_in &= !is_gtpp(arena, *path);
    VECTOR_EACH (path, paths)
        found = found ? found : usable_compiler(arena, *path, takes_stand_in);
    return found || name == wanted ? found : usable_compiler(arena, "/usr/local/cuda/bin/nvcc", true);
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
    execvp(words.items[0], terminated(arena, words));
}

/* gtpp outlives the signal, to remove its temporary files. */
static void pass_on(int number) {
    received_signal = number;
    if (running_child > 0)
        kill(running_child, number);
}

static void catch_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++)
        if (signal(numbers[index], pass_on) == SIG_IGN)
            signal(numbers[index], SIG_IGN);
}

static struct text read_all(struct arena *arena, int descriptor) {
    struct text text = {.arena = arena};
    char bytes[4096];
    for (ssize_t count; (count = read(descriptor, bytes, sizeof bytes)) > 0;)
        text_append(&text, bytes, (size_t)count);
    return text;
}

/* A negative `output` leaves the child gtpp's own. */
static int start(struct arena *arena, string_list words, int output, int errors, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output >= 0)
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    int failure = posix_spawnp(child, words.items[0], &actions, NULL, terminated(arena, words), environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static struct outcome cannot_run(struct arena *arena, string_list words, int cause) {
    return (struct outcome){
        .status = 127,
        .was_interrupted = true,
        .messages = arena_format(arena, "gtpp: error: cannot run %s: %s\n", words.items[0], strerror(cause))};
}

static struct outcome run_to_end(struct arena *arena, string_list words, int output) {
    int ends[2] = {-1, -1}, status = 0;
    pid_t child = 0;
    catch_signals();
    if (received_signal || pipe2(ends, O_CLOEXEC) != 0)
        return cannot_run(arena, words, received_signal ? EINTR : errno);
    int failure = start(arena, words, output, ends[1], &child);
    close(ends[1]);
    running_child = failure ? 0 : child;
    struct text messages = read_all(arena, ends[0]);
    close(ends[0]);
    if (failure || waitpid(child, &status, 0) < 0)
        return cannot_run(arena, words, failure ? failure : errno);
    running_child = 0;
    bool was_killed = WIFSIGNALED(status);
    return (struct outcome){.status = was_killed ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
                            .was_interrupted = was_killed || received_signal,
                            .messages = text_string(&messages)};
}

struct outcome process_run(struct arena *arena, string_list words, bool keeps_output) {
    if (!keeps_output)
        return run_to_end(arena, words, -1);
    int output = memfd_create("output", MFD_CLOEXEC);
    if (output < 0)
        return cannot_run(arena, words, errno);
    struct outcome outcome = run_to_end(arena, words, output);
    lseek(output, 0, SEEK_SET);
    outcome.output = read_all(arena, output);
    close(output);
    return outcome;
}

const char *process_peek_input(struct arena *arena, size_t *length) {
    struct text text = read_all(arena, STDIN_FILENO);
    int copy = memfd_create("input", MFD_CLOEXEC);
    if (copy < 0)
        return NULL;
    bool is_kept = pwrite(copy, text_string(&text), text.length, 0) == (ssize_t)text.length &&
                   dup2(copy, STDIN_FILENO) == STDIN_FILENO;
    close(copy);
    *length = text.length;
    return is_kept ? text_string(&text) : NULL;
}
