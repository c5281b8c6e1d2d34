#include "cli/commands.h"

#include "cli/explain.h"
#include "cli/page.h"
#include "cli/runs.h"
#include "cli/show.h"
#include <getopt.h>

static const char usage[] = "usage: gputune explain [SITE] [--run RUN]\n"
                            "\n"
                            "Says in plain sentences what limits the original and the winner, how near each\n"
                            "is to the device's peak, which params mattered, how the wrong variants went\n"
                            "wrong, and what to try next.\n"
                            "\n" SITE_USAGE RUN_USAGE "\n"
                            "example: ./app && gputune explain matmul\n";

static void show_explanation(const json_t *entry) {
    json_t *paragraphs = explain_entry(entry), *paragraph;
    size_t index;
    show_heading(entry);
    json_array_foreach (paragraphs, index, paragraph) {
        putchar('\n');
        page_line("  ", "%s", json_string_value(paragraph));
    }
    json_decref(paragraphs);
}

static int explain_run(const char *run, const char *site) {
    json_t *log = run_load(run), *entry;
    size_t index;
    bool is_found = log && run_keep_site(log, site);
    if (is_found) {
        show_run(log);
        json_array_foreach (json_object_get(log, "sites"), index, entry)
            show_explanation(entry);
    }
    json_decref(log);
    return !is_found;
}

int command_explain(int count, char **words) {
    static const struct option options[] = {
        {"run", required_argument, NULL, 'r'}, {"help", no_argument, NULL, 'h'}, {0}};
    const char *run = NULL;
    for (int option; (option = getopt_long(count, words, ":h", options, NULL)) != -1;) {
        if (option == 'h')
            return fputs(usage, stdout) < 0;
        if (option != 'r')
            return command_refuse_option(option, words);
        run = optarg;
    }
    if (count - optind > 1)
        return command_fail(EXIT_USAGE, "one site at most; see gputune explain --help");
    page_break_long_words();
    return explain_run(run, words[optind]);
}
