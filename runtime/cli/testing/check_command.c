#include "cli/commands.h"

#include "cli/page.h"
#include "cli/show.h"
#include "cli/testing/last_results.h"
#include "cli/testing/source.h"
#include "log/reading.h"
#include "system/paths.h"
#include <getopt.h>
#include <stdlib.h>

static const char usage[] = "usage: gputune check FILE.cu [--json] [--results] [--stdin] [-- NVCC-OPTIONS]\n"
                            "\n"
                            "Reports what gtpp would refuse in the file's directives, and lists each site\n"
                            "with its number of variants. It compiles nothing. The status is 1 on an error.\n"
                            "\n"
                            "  --json          print the errors and the sites as JSON\n"
                            "  --results       add each site's last result, from the logs\n"
                            "  --stdin         take the file's text from standard input\n" NVCC_OPTIONS_USAGE "\n"
                            "example: gputune check app.cu -I include\n";

struct request_to_check {
    struct source_file source;
    bool as_json, adds_results, reads_input;
};

static void show_sites(const json_t *sites, const char *path) {
    const json_t *site;
    size_t index;
    json_array_foreach (sites, index, site) {
        const char *last = field_text(json_object_get(site, "last"), "summary");
        struct path line = path_format("%s:%.0f: %s %s: %s%s%s", field_text(site, "file"), field_number(site, "line"),
                                       field_text(site, "kind"), field_text(site, "name"), field_text(site, "summary"),
                                       *last ? "; " : "", last);
        page_disarm(line.text);
        puts(line.text);
    }
    if (!json_array_size(sites))
        printf("%s: no site and no test\n", path);
}

static int check(const struct request_to_check *request) {
    struct child reader = source_read(&request->source, request->reads_input ? "check-input" : "check");
    json_t *findings = json_loads(reader.output, 0, NULL), *sites = json_object_get(findings, "sites");
    if (!findings || !request->as_json)
        fputs(reader.errors, stderr);
    if (findings && request->adds_results)
        last_results_add(sites);
    if (findings && request->as_json)
        show_json(findings);
    else if (findings && !reader.status)
        show_sites(sites, request->source.path);
    int status = !findings || reader.status;
    json_decref(findings);
    child_forget(&reader);
    return status;
}

static int read_options_and_check(struct request_to_check *request, int count, char **words) {
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"results", no_argument, NULL, 'r'},
                                            {"stdin", no_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int option; (option = getopt_long(count, words, ":hI:D:", options, NULL)) != -1;) {
        if (option == 'h')
            return fputs(usage, stdout) < 0;
        if (option == 'I' || option == 'D')
            source_add_option(&request->source, option, optarg);
        else if (option == 'j' || option == 'r' || option == 's')
            *(option == 'j'   ? &request->as_json
              : option == 'r' ? &request->adds_results
                              : &request->reads_input) = true;
        else
            return source_refuse_option(option, words);
    }
    return source_take_path(&request->source, count, words) ? check(request) : EXIT_USAGE;
}

int command_check(int count, char **words) {
    struct request_to_check request = {0};
    int status = read_options_and_check(&request, source_take_nvcc_options(&request.source, count, words), words);
    free(request.source.nvcc_options.items);
    return status;
}
