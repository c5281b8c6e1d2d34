#include "cli/commands.h"

#include "cli/tune/request.h"
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] = "usage: gputune tune [--seed N] [--max-trials N] [--alone] CAPTURE...\n"
                            "       gputune tune --replay SPACE.csv [--original NAME=VALUE,...] [--seed N]\n"
                            "                    [--max-trials N] [--after OTHER.csv]... [--trial-ms N]\n"
                            "                    [--store DIR] [--alone]\n"
                            "\n"
                            "Tunes the launches that a program saved under GPUTUNE_MODE=capture, and stores\n"
                            "the decisions where the program finds them. It goes on from what is stored. A\n"
                            "capture holds code, which this runs: tune only those that you trust.\n"
                            "Under mpirun or srun the ranks share each search, with one GPU each.\n"
                            "\n"
                            "  --seed         for the search (default 0)\n"
                            "  --max-trials   try this many (default: until the search stops by itself)\n"
                            "  --alone        do not share the work, although a launcher started this\n"
                            "\n"
                            "With --replay it runs the tuner on recorded measurements instead of a GPU. It\n"
                            "leaves a log like any run, and prints it as JSON.\n"
                            "\n"
                            "  --replay       a CSV file, gzip'd or not, named KERNEL_DEVICE_SIZE.csv, with a\n"
                            "                 column for each param, then time_ms, status and any\n"
                            "                 counter:NAME; gputune export --csv writes one\n"
                            "  --original     the row that stands for the program as written, and is the\n"
                            "                 first trial (default: the one with that role, or the first\n"
                            "                 with a time)\n"
                            "  --after        first search this recording of the same kernel on another GPU,\n"
                            "                 and start from what that has shown; up to 16 may be given\n"
                            "  --trial-ms     sleep this long in each trial\n"
                            "  --store        keep the trials in this folder, and go on from those there\n"
                            "\n"
                            "example: mpirun -n 4 gputune tune ~/.cache/gputune/captures/*.capture\n";

/* These return an exit status if the call is already answered, or else -1. */
static int read_count(const char *option, size_t least, size_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(optarg, &end, 10);
    if (isdigit((unsigned char)*optarg) && !*end && !errno && *number >= least)
        return -1;
    return command_fail(EXIT_USAGE, "%s takes %s, not '%s'", option, least ? "a number from 1 up" : "a whole number",
                        optarg);
}

static int read_option(int option, char **words, struct tune_request *request) {
    switch (option) {
    case 'h':
        return fputs(usage, stdout) < 0;
    case 'r':
        request->recording = optarg;
        return -1;
    case 'o':
        request->original = optarg;
        return -1;
    case 'k':
        request->store_folder = optarg;
        return -1;
    case 'l':
        request->stays_alone = true;
        return -1;
    case 'a':
        if (request->earlier_count == MOST_EARLIER)
            return command_fail(EXIT_USAGE, "--after may be given %d times at most", MOST_EARLIER);
        request->earlier[request->earlier_count++] = optarg;
        return -1;
    case 's':
        return read_count("--seed", 0, &request->seed);
    case 't':
        return read_count("--trial-ms", 0, &request->trial_ms);
    case 'm':
        return read_count("--max-trials", 1, &request->most_trials);
    default:
        return command_refuse_option(option, words);
    }
}

static int check_request(const struct tune_request *request) {
    if (!request->recording == !request->capture_count)
        return command_fail(EXIT_USAGE, "expected either captures or --replay SPACE.csv; see gputune tune --help");
    if (!request->recording &&
        (request->original || request->earlier_count || request->trial_ms || request->store_folder))
        return command_fail(EXIT_USAGE, "--original, --after, --trial-ms and --store go with --replay");
    return -1;
}

/* The ranks of a node share its cores. */
static struct settings read_settings(const struct team *team) {
    struct settings settings = settings_read();
    double cores = floor((double)sysconf(_SC_NPROCESSORS_ONLN) / team->network.ranks_on_node);
    if (settings.mode != MODE_RETUNE)
        settings.mode = MODE_TUNE;
    if (!settings_have("GPUTUNE_JOBS"))
        settings.jobs = (unsigned)fmax(1, fmin(settings.jobs, cores));
    return settings;
}

int command_tune(int count, char **words) {
    static const struct option options[] = {
        {"replay", required_argument, NULL, 'r'}, {"original", required_argument, NULL, 'o'},
        {"seed", required_argument, NULL, 's'},   {"max-trials", required_argument, NULL, 'm'},
        {"after", required_argument, NULL, 'a'},  {"trial-ms", required_argument, NULL, 't'},
        {"store", required_argument, NULL, 'k'},  {"alone", no_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},         {0}};
    struct tune_request request = {0};
    struct obstacle obstacle = {0};
    struct team team;
    int status = -1;
    for (int option; status < 0 && (option = getopt_long(count, words, ":h", options, NULL)) != -1;)
        status = read_option(option, words, &request);
    request.captures = words + optind;
    request.capture_count = count - optind;
    if (status >= 0 || (status = check_request(&request)) >= 0)
        return status;
    if (!team_join(&team, request.stays_alone, &obstacle))
        return command_fail(1, "%s", obstacle.reason.text);
    struct settings settings = read_settings(&team);
    return (request.recording ? tune_recording : tune_captures)(&request, &settings, &team);
}
