#include "cli/commands.h"

#include "cli/compare.h"
#include "cli/page.h"
#include "cli/runs.h"
#include "cli/show.h"
#include <getopt.h>

static const char usage[] = "usage: gputune log [--json] [--all] [--site SITE] [--run RUN | FILE]\n"
                            "       gputune log --list [--json] [--all]\n"
                            "       gputune log --compare [--site SITE] [RUN [RUN]]\n"
                            "\n"
                            "Shows the newest log in GPUTUNE_DIR: for each site and shape the winner, its\n"
                            "gain, what tuning cost, the variants and their counters.\n"
                            "\n"
                            "  --json       print the log as it is stored, or the list as JSON\n"
                            "  --all        list every variant or run, and not only the first few\n"
                            "  --list       list the runs, the newest first\n"
                            "  --compare    set two runs side by side (default: 2 and 1)\n"
                            "  --site SITE  " SITE_MEANING RUN_USAGE "\n"
                            "example: ./app && gputune log\n"
                            "example: gputune log --compare gpu:A100 gpu:H100\n";

struct request_to_show {
    bool as_json, lists_all, lists_runs, compares;
    const char *run, *site;
};

static int show_one(const struct request_to_show *request, const char *file) {
    json_t *log = file ? run_load_file(file) : run_load(request->run);
    bool is_found = log && run_keep_site(log, request->site);
    if (is_found && request->as_json)
        show_json(log);
    else if (is_found)
        show_log(log, request->lists_all);
    json_decref(log);
    return !is_found;
}

static int show_two(const char *first_run, const char *second_run, const char *site) {
    json_t *first = run_load(first_run), *second = first ? run_load(second_run) : NULL;
    bool are_found = second && run_keep_site(first, site) && run_keep_site(second, site);
    if (are_found)
        compare_runs(first, second);
    json_decref(first);
    json_decref(second);
    return !are_found;
}

/* Returns an exit status if the call is already answered, or else -1. */
static int read_option(int option, char **words, struct request_to_show *request) {
    switch (option) {
    case 'h':
        return fputs(usage, stdout) < 0;
    case 'j':
    case 'a':
        *(option == 'j' ? &request->as_json : &request->lists_all) = true;
        return -1;
    case 'l':
    case 'c':
        *(option == 'l' ? &request->lists_runs : &request->compares) = true;
        return -1;
    case 'r':
    case 's':
        *(option == 'r' ? &request->run : &request->site) = optarg;
        return -1;
    default:
        return command_refuse_option(option, words);
    }
}

static const char *find_fault(const struct request_to_show *request, int operands) {
    if (request->lists_runs)
        return request->compares || request->run || request->site || operands ? "--list takes only --json and --all"
                                                                              : NULL;
    if (request->compares)
        return request->as_json || request->run || operands > 2 ? "--compare takes only --site and up to two runs"
                                                                : NULL;
    return operands + !!request->run > 1 ? "one file or run at most" : NULL;
}

int command_log(int count, char **words) {
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},      {"all", no_argument, NULL, 'a'},
        {"list", no_argument, NULL, 'l'},      {"compare", no_argument, NULL, 'c'},
        {"run", required_argument, NULL, 'r'}, {"site", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},      {0}};
    struct request_to_show request = {0};
    int status = -1;
    for (int option; status < 0 && (option = getopt_long(count, words, ":h", options, NULL)) != -1;)
        status = read_option(option, words, &request);
    if (status >= 0)
        return status;
    const char *fault = find_fault(&request, count - optind), *operand = words[optind];
    if (fault)
        return command_fail(EXIT_USAGE, "%s; see gputune log --help", fault);
    page_break_long_words();
    if (request.lists_runs)
        return !show_runs(request.as_json, request.lists_all);
    if (request.compares)
        return show_two(operand ?: "2", operand ? words[optind + 1] : NULL, request.site);
    return show_one(&request, operand);
}
