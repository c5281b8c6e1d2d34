/* gputune: everything but compiling. */
#include "cli/commands.h"

#include "core/list.h"
#include "gputune/abi.h"
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name, *purpose;
    int (*run)(int count, char **words);
} commands[] = {
    {"run", "test and tune a file of kernels, with no host code to write", command_run},
    {"check", "find mistakes in a file's directives, without compiling", command_check},
    {"log", "show, list or compare what tuned programs did", command_log},
    {"explain", "say why the winner won, and what to try next", command_explain},
    {"report", "write a run as one web page, with tables and charts", command_report},
    {"export", "write results for other tools, or decisions for gtpp to build in", command_export},
    {"predict", "foresee the best variant and its time at a new size or on a new GPU", command_predict},
    {"tune", "tune captured launches without the program, or replay a recording", command_tune},
    {"doctor", "check that this machine can tune, and say how to mend what is amiss", command_doctor},
    {"merge", "add the stores of other machines and people to this one", command_merge},
    {"clean", "remove stored results, logs and compiled code", command_clean},
};

int command_fail(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("gputune: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    return status;
}

int command_refuse_option(int answer, char **words) {
    return command_fail(EXIT_USAGE, "%s '%s'; see gputune %s --help",
                        answer == ':' ? "no value after" : "unknown option", words[optind - 1], words[0]);
}

static int print_usage(FILE *out, int status) {
    fputs("usage: gputune COMMAND [--help]\n       gputune --version\n\n", out);
    for (size_t index = 0; index < COUNT_OF(commands); index++)
        fprintf(out, "  %-7s %s\n", commands[index].name, commands[index].purpose);
    fputs("\nexample: gtpp -O2 -arch=native app.cu -o app && ./app && gputune log\n", out);
    return status;
}

static int run(int count, char **words) {
    if (count < 2)
        return print_usage(stderr, EXIT_USAGE);
    if (count == 3 && !strcmp(words[1], "help") && strcmp(words[2], "--help") != 0)
        return run(3, (char *[]){words[0], words[2], "--help", NULL});
    if (!strcmp(words[1], "--help") || !strcmp(words[1], "-h") || !strcmp(words[1], "help"))
        return print_usage(stdout, 0);
    if (!strcmp(words[1], "--version"))
        return puts("gputune " GPUTUNE_VERSION) < 0;
    for (size_t index = 0; index < COUNT_OF(commands); index++)
        if (!strcmp(words[1], commands[index].name))
            return commands[index].run(count - 1, words + 1);
    return command_fail(EXIT_USAGE, "unknown command '%s'; see gputune --help", words[1]);
}

int main(int count, char **words) {
    int status = run(count, words);
    return fflush(stdout) == 0 && !ferror(stdout) ? status : command_fail(1, "cannot write the output");
}
