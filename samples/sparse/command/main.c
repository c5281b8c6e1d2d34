#include "command/command.h"
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char help[] = "usage: sparse COMMAND [OPTIONS] MATRIX\n"
                           "\n"
                           "  info MATRIX        its size and a checksum, as JSON; needs no GPU\n"
                           "  spmv MATRIX        tunes y = A x, checks it against the CPU, and times it\n"
                           "  compare MATRIX     every format and cuSPARSE algorithm, with hardware counters\n"
                           "  write MATRIX FILE  saves it as Matrix Market, gzip'd if FILE ends in .gz\n"
                           "  plans              lists the formats with their settings\n"
                           "\n"
                           "MATRIX is a Matrix Market file, gzip'd or not, or one of\n"
                           "  stencil:SIDE[:POINTS]  a cube with a stencil of 7 (default), 19 or 27 points\n"
                           "  fem:SIDE[:UNKNOWNS]    a cube of hexahedra; 3 unknowns a node by default\n"
                           "  rmat:SCALE[:EDGES]     a graph of 2^SCALE vertices; 16 edges each by default\n"
                           "\n"
                           "  --repeat N       N copies of the matrix along the diagonal\n"
                           "  --float          spmv, compare: in single precision\n"
                           "  --own-formats    spmv, compare: tunes without cuSPARSE among the candidates\n"
                           "  --json           spmv, compare: prints one JSON object\n"
                           "  --plan NAME      spmv: runs this plan, and does not tune\n"
                           "  --all            compare: lists every plan, not only each format's best\n"
                           "  --no-counters    compare: only times\n"
                           "\n"
                           "example: sparse compare fem:45\n";

static const struct option options[] = {
    {"repeat", required_argument, NULL, 'r'},
    {"float", no_argument, NULL, 'f'},
    {"own-formats", no_argument, NULL, 'o'},
    {"json", no_argument, NULL, 'j'},
    {"plan", required_argument, NULL, 'p'},
    {"all", no_argument, NULL, 'a'},
    {"no-counters", no_argument, NULL, 'n'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static void run_write(const struct request *request) {
    struct sparse_csr csr = load_matrix(request);
    must(sparse_write(&csr, request->output));
    sparse_csr_free(&csr);
}

static void run_plans(__attribute__((unused)) const struct request *request) {
    struct sparse_plan plan;
    for (int index = 0; sparse_plan_at(index, &plan); index++)
        puts(sparse_plan_name(plan).text);
}

static const struct command {
    const char *name;
    void (*run)(const struct request *request);
    int operand_count;
    const char *operands, *options;
} commands[] = {
    {"info", run_info, 1, "one matrix", "rj"},           {"spmv", run_spmv, 1, "one matrix", "rfojp"},
    {"compare", run_compare, 1, "one matrix", "rfojan"}, {"write", run_write, 2, "a matrix and a file", "r"},
    {"plans", run_plans, 0, "no argument", ""},          {0},
};

static int read_copies(const char *text) {
    char *end;
    long copies = strtol(text, &end, 10);
    if (*end || copies < 1 || copies > INT_MAX)
        die(EXIT_USAGE, "--repeat takes a whole number from 1 on, not '%s'", text);
    return (int)copies;
}

static void apply_option(struct request *request, int letter) {
    request->precision = letter == 'f' ? SPARSE_FLOAT : request->precision;
    request->candidates = letter == 'o' ? SPARSE_OWN_FORMATS : request->candidates;
    request->copies = letter == 'r' ? read_copies(optarg) : request->copies;
    request->plan = letter == 'p' ? optarg : request->plan;
    request->is_json |= letter == 'j';
    request->shows_all |= letter == 'a';
    request->skips_counters |= letter == 'n';
}

static struct request read_request(const struct command *command, int count, char **words) {
    struct request request = {.copies = 1};
    optind = 2;
    for (int letter, index = 0; (letter = getopt_long(count, words, "h", options, &index)) != -1;) {
        if (letter == 'h')
            exit(fputs(help, stdout) < 0);
        if (letter == '?')
            die(EXIT_USAGE, "try 'sparse --help'");
        if (!strchr(command->options, letter))
            die(EXIT_USAGE, "%s takes no --%s", command->name, options[index].name);
        apply_option(&request, letter);
    }
    if (count - optind != command->operand_count)
        die(EXIT_USAGE, "%s takes %s; try 'sparse --help'", command->name, command->operands);
    request.matrix = words[optind];
    request.output = words[count - 1];
    return request;
}

int main(int count, char **words) {
    if (count < 2) {
        fputs(help, stderr);
        return EXIT_USAGE;
    }
    if (strcmp(words[1], "--help") == 0 || strcmp(words[1], "-h") == 0 || strcmp(words[1], "help") == 0)
        return fputs(help, stdout) < 0;
    const struct command *command = commands;
    while (command->name && strcmp(command->name, words[1]) != 0)
        command++;
    if (!command->name)
        die(EXIT_USAGE, "there is no command '%s'; try 'sparse --help'", words[1]);
    struct request request = read_request(command, count, words);
    /* Tuning is what this command is run for, so a large matrix should not need several runs. */
    setenv("GPUTUNE_BUDGET", "120", 0);
    command->run(&request);
    if (fflush(stdout) != 0 || ferror(stdout))
        die(EXIT_FAILURE, "cannot write the output");
    return EXIT_SUCCESS;
}
