#include "cli/commands.h"

#include "cli/output.h"
#include "cli/report_page.h"
#include "cli/runs.h"
#include <getopt.h>

#define DEFAULT_FILE "gputune-report.html"

static const char usage[] =
    "usage: gputune report [SITE] [--run RUN] [-o FILE.html]\n"
    "\n"
    "Writes a run as one web page that needs no network: each site's winner and why\n"
    "it won, its source, the search, each param's effect, a roofline, the counters,\n"
    "and a table of the variants.\n"
    "\n" SITE_USAGE RUN_USAGE "  -o FILE      where to write, or - for stdout; default: " DEFAULT_FILE "\n"
    "\n"
    "example: ./app && gputune report -o app.html\n";

static int report(const char *run, const char *site, const char *path) {
    json_t *log = run_load(run);
    int status = log && run_keep_site(log, site) ? output_write(path ?: DEFAULT_FILE, report_page_write, log) : 1;
    if (status == 0 && !path)
        fputs("gputune: wrote " DEFAULT_FILE "\n", stderr);
    json_decref(log);
    return status;
}

int command_report(int count, char **words) {
    static const struct option options[] = {{"run", required_argument, NULL, 'r'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *run = NULL, *path = NULL;
    for (int option; (option = getopt_long(count, words, ":ho:", options, NULL)) != -1;) {
        if (option == 'h')
            return fputs(usage, stdout) < 0;
        if (option != 'r' && option != 'o')
            return command_refuse_option(option, words);
        *(option == 'r' ? &run : &path) = optarg;
    }
    if (count - optind > 1)
        return command_fail(EXIT_USAGE, "one site at most; see gputune report --help");
    return report(run, optind < count ? words[optind] : NULL, path);
}
