#include "cli/commands.h"

#include "cli/testing/job.h"
#include "cli/testing/junit.h"
#include "system/files.h"
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: gputune run FILE.cu [OPTIONS] [-- NVCC-OPTIONS]\n"
    "\n"
    "Writes a host program for the kernels that have a '#pragma gputune test' line,\n"
    "builds it, tests each kernel at each size, and tunes those that have params.\n"
    "A file with a main() and no test is built and run as it is. The status is 1 if\n"
    "anything fails.\n"
    "\n"
    "  --kernel NAME   only this kernel\n"
    "  --sanitize      also run compute-sanitizer, which names the faulty line\n"
    "  --junit FILE    write the outcomes as JUnit XML\n"
    "  --emit          print the host program and stop; needs no GPU\n"
    "  --no-tune       only test\n"
    "  --retune        tune again, whatever is stored\n"
    "  --device N      the GPU to use (default 0)\n"
    "  --timeout S     the seconds that one launch may take (default 20)\n" NVCC_OPTIONS_USAGE "\n"
    "example: gputune run add.cu --sanitize --junit results.xml\n";

struct request_to_run {
    struct job job;
    const char *junit;
    bool emits;
};

static int emit(const struct source_file *source) {
    struct child reader = source_read(source, "emit");
    fputs(reader.errors, stderr);
    fputs(reader.output, stdout);
    child_forget(&reader);
    return reader.status != 0;
}

static int run(struct job *job, const char *junit) {
    children_catch_signals();
    job->tests = json_array();
    if (job_build(job))
        job_run(job);
    if (*job->folder.text)
        file_remove_all(job->folder.text);
    int caught = children_caught_signal();
    if (caught) {
        signal(caught, SIG_DFL);
        raise(caught);
    }
    int status = outcomes_count_setbacks(job->outcomes, 0) > 0;
    if (junit)
        status |= junit_write(junit, job->source.path, job->outcomes);
    outcomes_free(&job->outcomes);
    json_decref(job->tests);
    return status;
}

static int take_number(const char **setting, const char *option, long least) {
    *setting = optarg;
    bool is_number = *optarg && strlen(optarg) < 7 && !optarg[strspn(optarg, "0123456789")];
    return is_number && strtol(optarg, NULL, 10) >= least
               ? -1
               : command_fail(EXIT_USAGE, "%s takes a whole number from %ld up, and not '%s'", option, least, optarg);
}

/* Returns an exit status if the call is already answered, or else -1. */
static int read_option(int option, char **words, struct request_to_run *request) {
    struct job *job = &request->job;
    switch (option) {
    case 'h':
        return fputs(usage, stdout) < 0;
    case 'd':
        return take_number(&job->device, "--device", 0);
    case 't':
        return take_number(&job->timeout, "--timeout", 1);
    case 'k':
    case 'j':
        *(option == 'k' ? &job->source.kernel : &request->junit) = optarg;
        return -1;
    case 's':
    case 'e':
        *(option == 's' ? &job->sanitizes : &request->emits) = true;
        return -1;
    case 'n':
        job->tunes = false;
        return -1;
    case 'r':
        setenv("GPUTUNE_MODE", "retune", true);
        return -1;
    case 'I':
    case 'D':
        source_add_option(&job->source, option, optarg);
        return -1;
    default:
        return source_refuse_option(option, words);
    }
}

int command_run(int count, char **words) {
    static const struct option options[] = {
        {"kernel", required_argument, NULL, 'k'}, {"sanitize", no_argument, NULL, 's'},
        {"junit", required_argument, NULL, 'j'},  {"emit", no_argument, NULL, 'e'},
        {"no-tune", no_argument, NULL, 'n'},      {"retune", no_argument, NULL, 'r'},
        {"device", required_argument, NULL, 'd'}, {"timeout", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},         {0}};
    struct request_to_run request = {.job.tunes = true};
    struct source_file *source = &request.job.source;
    int status = -1;
    count = source_take_nvcc_options(source, count, words);
    for (int option; status < 0 && (option = getopt_long(count, words, ":hI:D:", options, NULL)) != -1;)
        status = read_option(option, words, &request);
    if (status < 0 && !source_take_path(source, count, words))
        status = EXIT_USAGE;
    if (status < 0 && request.emits && (request.junit || request.job.sanitizes))
        status = command_fail(EXIT_USAGE, "--emit runs nothing, so it takes neither --junit nor --sanitize");
    if (status < 0)
        status = request.emits ? emit(source) : run(&request.job, request.junit);
    free(source->nvcc_options.items);
    return status;
}
