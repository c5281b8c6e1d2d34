#include "cli/commands.h"

#include "cli/runs.h"
#include "cli/show.h"
#include <getopt.h>

static const char usage[] = "usage: gputune log [--json] [--all] [FILE]\n"
                            "\n"
                            "Shows the newest log in GPUTUNE_DIR, or the log in FILE: for each site and shape\n"
                            "the winner, its gain, what tuning cost, the variants and their counters.\n"
                            "\n"
                            "  --json   print the log as it is stored\n"
                            "  --all    list every variant, and not only the first few of each kind\n"
                            "\n"
                            "example: ./app && gputune log\n";

int command_log(int count, char **words) {
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"all", no_argument, NULL, 'a'}, {"help", no_argument, NULL, 'h'}, {0}};
    bool as_json = false, lists_all = false;
    for (int option; (option = getopt_long(count, words, ":h", options, NULL)) != -1;) {
        if (option == 'h')
            return fputs(usage, stdout) < 0;
        if (option != 'j' && option != 'a')
            return command_refuse_option(option, words);
        *(option == 'j' ? &as_json : &lists_all) = true;
    }
    if (count - optind > 1)
        return command_fail(EXIT_USAGE, "one file at most; see gputune log --help");
    json_t *log = optind < count ? run_load_file(words[optind]) : run_load(NULL);
    if (!log)
        return 1;
    if (as_json)
        show_json(log);
    else
        show_log(log, lists_all);
    json_decref(log);
    return 0;
}
