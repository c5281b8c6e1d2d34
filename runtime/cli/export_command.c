#include "cli/commands.h"

#include "cli/export.h"
#include "cli/output.h"
#include "cli/page.h"
#include "cli/runs.h"
#include "log/reading.h"
#include <getopt.h>
#include <stdarg.h>
#include <string.h>

static const char usage[] = "usage: gputune export --csv | --t4 | --kernel-tuner | --defines\n"
                            "                      [SITE] [--run RUN] [-o FILE]\n"
                            "       gputune export --decisions [SITE] [-o FILE]\n"
                            "\n"
                            "Writes a run's results for other tools. The first three formats hold the\n"
                            "variants of one site at one shape.\n"
                            "\n"
                            "  --csv           for spreadsheets, and for gputune tune --replay\n"
                            "  --t4            T4 results, the format that auto-tuners share\n"
                            "  --kernel-tuner  a cache that Kernel Tuner can resume or simulate\n"
                            "  --defines       the winners as #define lines, to keep without gputune\n"
                            "  --decisions     not a run, but the store's complete decisions, as text to\n"
                            "                  keep in a repository and have gtpp build in\n"
                            "  -o, --output    write to FILE, and not to stdout\n"
                            "  --problem-size  X[,Y[,Z]]: the problem_size that your Kernel Tuner script has\n"
                            "                  (default: the original's threads)\n"
                            "\n" SITE_USAGE RUN_USAGE "\n"
                            "example: gputune export --csv matmul -o matmul_h100_1024.csv\n";

enum { MOST_LISTED = 20 };

struct request_to_export {
    bool (*write)(FILE *out, const void *context);
    const char *run, *path, *problem_size;
};

void export_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("gputune: note: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
}

static void label_entries(json_t *entries) {
    json_t *by_name = json_object(), *namesakes, *entry;
    const char *name;
    size_t index;
    json_array_foreach (entries, index, entry) {
        name = field_text(entry, "name");
        if (!json_object_get(by_name, name))
            json_object_set_new(by_name, name, json_array());
        json_array_append(json_object_get(by_name, name), entry);
    }
    json_object_foreach (by_name, name, namesakes)
        json_array_foreach (namesakes, index, entry)
            json_object_set_new(entry, "label",
                                json_array_size(namesakes) > 1 ? json_sprintf("%s/%zu", name, index + 1)
                                                               : json_string(name));
    json_decref(by_name);
}

static size_t variant_count(const json_t *entry) {
    return json_array_size(json_object_get(entry, "variants"));
}

static void list_candidates(const struct export_choice *choice, size_t count) {
    size_t index, listed = 0;
    const json_t *entry;
    command_fail(1, "this format holds one site at one shape; name one of these:");
    json_array_foreach (choice->chosen, index, entry) {
        if (!variant_count(entry) || listed++ >= MOST_LISTED)
            continue;
        struct phrase line = phrase_format("%-16s  %s:%.0f  %s", field_text(entry, "label"), field_text(entry, "file"),
                                           field_number(entry, "line"), field_text(entry, "shape"));
        page_disarm(line.text);
        fprintf(stderr, "  %s\n", line.text);
    }
    if (count > MOST_LISTED)
        fprintf(stderr, "  and %zu more, which gputune log shows\n", count - MOST_LISTED);
}

/* The only chosen entry that has variants, or null. */
static const json_t *find_entry(const struct export_choice *choice) {
    const json_t *entry, *found = NULL;
    size_t index, count = 0;
    json_array_foreach (choice->chosen, index, entry)
        if (variant_count(entry) && !count++)
            found = entry;
    struct phrase reason = phrase_format("%s", field_text(json_array_get(choice->chosen, 0), "reason"));
    page_disarm(reason.text);
    if (!count)
        command_fail(1, "there are no variants to export%s%s", *reason.text ? ": " : "", reason.text);
    else if (count > 1)
        list_candidates(choice, count);
    return count == 1 ? found : NULL;
}

static int export_entry(const struct request_to_export *request, const json_t *entry) {
    struct export_table table;
    if (!entry)
        return 1;
    bool is_read = export_table_read(&table, entry);
    table.problem_size = request->problem_size;
    int status = is_read ? output_write(request->path, request->write, &table) : 1;
    export_table_destroy(&table);
    return status;
}

static int export_run(const struct request_to_export *request, const char *site) {
    json_t *log = run_load(request->run);
    struct export_choice choice = {.log = log, .all = json_incref(json_object_get(log, "sites"))};
    int status = 1;
    label_entries(choice.all);
    if (log && run_keep_site(log, site)) {
        choice.chosen = json_object_get(log, "sites");
        status = request->write == export_defines ? output_write(request->path, export_defines, &choice)
                                                  : export_entry(request, find_entry(&choice));
    }
    json_decref(choice.all);
    json_decref(log);
    return status;
}

static int choose_format(struct request_to_export *request, __typeof__(request->write) write) {
    if (request->write && request->write != write)
        return command_fail(EXIT_USAGE, "one format at a time; see gputune export --help");
    request->write = write;
    return -1;
}

static int choose_size(struct request_to_export *request, const char *text) {
    json_t *size = export_parse_size(text);
    if (!size)
        return command_fail(EXIT_USAGE, "--problem-size takes a number from 1 up for each of 1 to 3 axes, not '%s'",
                            text);
    json_decref(size);
    request->problem_size = text;
    return -1;
}

/* Returns an exit status if the call is already answered, or else -1. */
static int read_option(int option, char **words, struct request_to_export *request) {
    switch (option) {
    case 'h':
        return fputs(usage, stdout) < 0;
    case 'c':
        return choose_format(request, export_csv);
    case 't':
        return choose_format(request, export_t4);
    case 'k':
        return choose_format(request, export_kernel_tuner);
    case 'd':
        return choose_format(request, export_defines);
    case 'D':
        return choose_format(request, export_decisions);
    case 'p':
        return choose_size(request, optarg);
    case 'r':
    case 'o':
        *(option == 'r' ? &request->run : &request->path) = optarg;
        return -1;
    default:
        return command_refuse_option(option, words);
    }
}

int command_export(int count, char **words) {
    static const struct option options[] = {
        {"csv", no_argument, NULL, 'c'},          {"t4", no_argument, NULL, 't'},
        {"kernel-tuner", no_argument, NULL, 'k'}, {"defines", no_argument, NULL, 'd'},
        {"decisions", no_argument, NULL, 'D'},    {"run", required_argument, NULL, 'r'},
        {"output", required_argument, NULL, 'o'}, {"problem-size", required_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},         {0}};
    struct request_to_export request = {0};
    int status = -1;
    for (int option; status < 0 && (option = getopt_long(count, words, ":ho:", options, NULL)) != -1;)
        status = read_option(option, words, &request);
    if (status >= 0)
        return status;
    const char *fault =
        !request.write       ? "expected --csv, --t4, --kernel-tuner, --defines or --decisions"
        : count - optind > 1 ? "one site at most"
        : request.run && request.write == export_decisions             ? "--decisions come from the store, not a run"
        : request.problem_size && request.write != export_kernel_tuner ? "--problem-size is for --kernel-tuner"
                                                                       : NULL;
    if (fault)
        return command_fail(EXIT_USAGE, "%s; see gputune export --help", fault);
    const char *site = optind < count ? words[optind] : NULL;
    return request.write == export_decisions ? output_write(request.path, export_decisions, site)
                                             : export_run(&request, site);
}
