/* Runs a program under each of compute-sanitizer's tools that can find a kernel's mistake. Its initcheck cannot, since
 * a test fills every array. */
#include "cli/testing/job.h"

#include "cli/page.h"
#include "system/clock.h"
#include "system/settings.h"
#include <stdlib.h>
#include <string.h>

static const struct tool {
    const char *name;
    const char *sign; /* in a report of what it looks for, and not of some other trouble */
    const char *meaning;
} tools[] = {
    {"memcheck", "Invalid __", "A thread reads or writes outside its array, or at a misaligned address."},
    {"racecheck", "Race reported",
     "Two threads use the same shared memory with no barrier between them; a __syncthreads() is missing."},
    {"synccheck", "Barrier error",
     "Not all threads reach a __syncthreads(), or all that a warp function's mask names; is it inside an if?"},
};

bool job_prepare_sanitizer(struct job *job) {
    struct path wanted = settings_read().nvcc, nvcc = path_of_program(*wanted.text ? wanted.text : "nvcc");
    const char *slash = strrchr(nvcc.text, '/');
    job->sanitizer = path_of_program("compute-sanitizer");
    if (!*job->sanitizer.text && slash)
        job->sanitizer =
            path_of_program(path_format("%.*s/compute-sanitizer", (int)(slash - nvcc.text), nvcc.text).text);
    if (!*job->sanitizer.text)
        job->sanitizer = path_of_program(CUDA_HOME "/bin/compute-sanitizer");
    return *job->sanitizer.text;
}

static void tell_failure(struct job *job, const char *kernel, const struct tool *tool, const struct child *child,
                         double seconds) {
    const char *meaning =
        strstr(child->output, tool->sign) ? tool->meaning : "The program failed under compute-sanitizer.";
    char *message = NULL;
    if (asprintf(&message, "%s\n%s%s", meaning, child->output, child->errors) < 0)
        abort();
    page_line("    ", "%s", meaning);
    printf("%s%s", child->output, child->errors);
    outcomes_add(&job->outcomes, VERDICT_FAILED, kernel, tool->name, message, seconds);
    free(message);
}

static bool run_tool(struct job *job, const char *kernel, const struct tool *tool, word_list command) {
    const char *options[] = {job->sanitizer.text, "--tool", tool->name, "--error-exitcode", "1", "--print-limit", "3",
                             "--show-backtrace",  "no"};
    word_list words = {0};
    words_add_all(&words, (word_list){.items = options, .count = COUNT_OF(options)});
    words_add_all(&words, command);
    words_add(&words, NULL);
    double began_s = clock_now_s();
    struct child child = child_run(words.items, KEEPS_OUTPUT | KEEPS_ERRORS);
    if (!children_caught_signal()) {
        printf("  %-22s %s\n", tool->name, child.status ? "FAILED" : "ok");
        if (child.status)
            tell_failure(job, kernel, tool, &child, clock_now_s() - began_s);
        else
            outcomes_add(&job->outcomes, VERDICT_PASSED, kernel, tool->name, "", clock_now_s() - began_s);
    }
    child_forget(&child);
    free(words.items);
    return !child.status;
}

void job_sanitize(struct job *job, const char *kernel, word_list command) {
    /* After one finding, the other tools would mostly report its consequences. */
    for (const struct tool *tool = tools; tool < tools + COUNT_OF(tools) && run_tool(job, kernel, tool, command);)
        tool++;
}
