#include "cli/commands.h"

#include "cli/predict/question.h"
#include "system/settings.h"
#include "system/trust.h"
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "usage: gputune predict SITE NAME=VALUE... [--device NAME] [--json]\n"
                            "       gputune predict --evaluate [SITE] [--device NAME] [--json]\n"
                            "       gputune predict --cubin FILE [KERNEL] [launch.threads=N] [--device NAME]\n"
                            "\n"
                            "Learns from the searches in the store, and prints a site's best variant and its\n"
                            "time at the sizes given. It needs no GPU. A NAME is one of the kernel's integer\n"
                            "arguments, launch.threads, launch.bytes, a key, or a param to hold at a value.\n"
                            "\n"
                            "  --device     part of the name of a GPU in the store, or H100 or H200\n"
                            "               (default: where the site was searched last). Describe another\n"
                            "               with gpu.multiprocessors=, gpu.clock_mhz=, gpu.l2_mib=,\n"
                            "               gpu.memory_gb_per_s= and gpu.architecture= (90 for sm_90)\n"
                            "  --evaluate   how well each stored search is predicted from the others\n"
                            "  --cubin      the block size and occupancy of kernels that have never run\n"
                            "  --json       for programs\n"
                            "\n"
                            "example: gputune predict matmul n=3000 --device H200\n";

static int add_pair(struct question *question, const char *word) {
    const char *sign = strrchr(word, '=');
    struct pair pair = {phrase_format("%.*s", (int)(sign - word), word), sign + 1, 0};
    char *end;
    pair.number = strtod(pair.text, &end);
    pair.number = *end ? NAN : pair.number;
    if (!*pair.name.text || !*pair.text)
        return command_fail(EXIT_USAGE, "expected NAME=VALUE without spaces, not '%s'", word);
    for (size_t at = 0; at < question->pair_count; at++)
        if (!strcmp(question->pairs[at].name.text, pair.name.text))
            return command_fail(EXIT_USAGE, "%s is given twice", pair.name.text);
    if (question->pair_count == MOST_PAIRS)
        return command_fail(EXIT_USAGE, "expected %d names at most", MOST_PAIRS);
    question->pairs[question->pair_count++] = pair;
    return 0;
}

static int read_words(struct question *question, char **words) {
    int status = 0;
    for (; !status && *words; words++) {
        if (strchr(*words, '='))
            status = add_pair(question, *words);
        else if (question->site)
            status = command_fail(EXIT_USAGE, "expected NAME=VALUE, not '%s'", *words);
        else
            question->site = *words;
    }
    if (!status && question->evaluates && (question->cubin || question->pair_count))
        return command_fail(EXIT_USAGE, "--evaluate takes a site and --device, and no more");
    if (!status && !question->site && !question->evaluates && !question->cubin)
        return command_fail(EXIT_USAGE, "expected a site's name, --evaluate or --cubin; see gputune predict --help");
    return status;
}

/* The model of blocks needs no store, and only takes a GPU's description from one. */
static int answer(struct question *question) {
    struct path folder = settings_read().folder;
    struct phrase trouble = trust_refusal(folder.text);
    struct hardware device = {0};
    question->store = *folder.text && !*trouble.text ? store_open(folder.text, false, &trouble) : NULL;
    if (*trouble.text && !question->store && !question->cubin)
        return command_fail(1, "%s", trouble.text);
    int status = predict_choose_device(question, &device)
                     ?: (question->cubin       ? predict_kernels
                         : question->evaluates ? predict_evaluate
                                               : predict_site)(question, &device);
    trouble = store_take_trouble(question->store);
    store_close(question->store);
    return *trouble.text ? command_fail(1, "%s", trouble.text) : status;
}

int command_predict(int count, char **words) {
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'}, {"cubin", required_argument, NULL, 'c'},
        {"evaluate", no_argument, NULL, 'e'},     {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},         {0}};
    struct question question = {0};
    for (int option; (option = getopt_long(count, words, ":h", options, NULL)) != -1;) {
        if (option == 'h')
            return fputs(usage, stdout) < 0;
        if (option == '?' || option == ':')
            return command_refuse_option(option, words);
        question.device = option == 'd' ? optarg : question.device;
        question.cubin = option == 'c' ? optarg : question.cubin;
        question.evaluates |= option == 'e';
        question.as_json |= option == 'j';
    }
    return read_words(&question, words + optind) ?: answer(&question);
}
