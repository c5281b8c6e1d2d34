/* gputune-reader: the translator's part of `gputune check` and `gputune run`.
 *
 * usage: gputune-reader ACTION FILE KERNEL [NVCC-OPTION]...
 *
 * `check` prints the findings as JSON; `choose` does too, but also refuses what cannot be run. `emit` prints the host
 * program, and `build` prints it for the compiler. KERNEL is empty for all. An action that ends in "-input" takes the
 * file's text from standard input. Diagnostics go to standard error. The status is 1 after one, and 2 if nothing could
 * be read. */
#include "base/files.h"
#include "driver/process.h"
#include "reader/findings.h"
#include "testing/host.h"
#include "testing/tests.h"
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_UNREAD = 2, FIRST_OPTION = 4 };

struct request {
    const char *action, *path, *kernel;
    bool only_checks;
};

__attribute__((format(printf, 2, 3))) static int fail(int status, const char *format, ...) {
    va_list arguments;
    fputs("gputune: error: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputs("\n", stderr);
    return status;
}

static int print_host(struct arena *arena, test_list tests, const struct request *request) {
    bool builds = string_equal(request->action, "build");
    struct host_options options = {process_prefix(arena), builds ? path_real(arena, request->path) : request->path,
                                   builds};
    if (!tests.count)
        return fail(1, "%s has a main() and no test, so it is its own host program", request->path);
    if (!options.path || strpbrk(options.path, "\"\\\n\r"))
        return fail(1, "%s cannot be included by a host program; its path must have no quote, backslash or line break",
                    request->path);
    const char *program = host_program(tests, &options);
    if (!program)
        return fail(1, "cannot read the harness in %s/include/gputune/test: %s", options.prefix, strerror(errno));
    return fputs(program, stdout) < 0;
}

static int print_findings(const struct reading *reading) {
    json_t *findings = findings_of(reading);
    int failure = json_dumpf(findings, stdout, JSON_COMPACT);
    json_decref(findings);
    return failure || reading->diagnostics.error_count;
}

static int answer(struct arena *arena, struct reading *reading, const struct request *request) {
    test_list tests = {0};
    /* gtpp leaves such a file to nvcc, which may well understand what the translator does not. */
    if (request->only_checks && !reading->unit->directive_count)
        reading->diagnostics = (struct diagnostics){.messages = {.arena = arena}};
    if (!request->only_checks && !reading->diagnostics.error_count)
        tests = tests_choose(reading->unit, reading->tests, request->kernel);
    fputs(text_string(&reading->diagnostics.messages), stderr);
    if (request->only_checks)
        return print_findings(reading);
    if (reading->diagnostics.error_count)
        return 1;
    if (!tests.count && request->kernel)
        return fail(1, "%s defines no kernel named '%s'", request->path, request->kernel);
    if (!tests.count && !unit_main(reading->unit))
        return fail(1, "%s has nothing to run: it defines no __global__ function itself, and has no main()",
                    request->path);
    return string_equal(request->action, "choose") ? print_findings(reading) : print_host(arena, tests, request);
}

static int run(struct arena *arena, int count, char **words) {
    struct request request = {words[1], words[2], *words[3] ? words[3] : NULL, string_starts_with(words[1], "check")};
    string_list options = {0};
    for (int index = FIRST_OPTION; index < count; index++)
        if (!string_starts_with(words[index], "--gputune-"))
            VECTOR_PUSH(arena, options, words[index]);
    const char *wanted = getenv("GPUTUNE_NVCC");
    struct command command = command_parse(arena, process_find_nvcc(arena, wanted && *wanted ? wanted : NULL), options);
    size_t length = 0;
    const char *text = string_ends_with(request.action, "-input") ? process_peek_input(arena, &length)
                                                                  : file_read(arena, request.path, &length);
    if (!text || length > LARGEST_FILE_BYTES)
        return fail(EXIT_UNREAD, "cannot read %s: %s", request.path, strerror(text ? EFBIG : errno));
    struct source *source = source_create(arena, request.path, text, length);
    return answer(arena, reading_create(&command, source, !request.only_checks), &request);
}

int main(int count, char **words) {
    if (count < FIRST_OPTION)
        return fail(EXIT_UNREAD, "%s is started by gputune check and gputune run", words[0]);
    struct arena *arena = arena_create();
    int status = run(arena, count, words);
    arena_destroy(arena);
    return fflush(stdout) == 0 ? status : EXIT_UNREAD;
}
