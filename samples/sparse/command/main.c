#include "command/command.h"
#include "spgemm.h"
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char help[] = "usage: sparse COMMAND [OPTIONS] MATRIX\n"
                           "\n"
                           "  info MATRIX        its size and a checksum, as JSON; needs no GPU\n"
                           "  spmv MATRIX        tunes y = A x, checks it against the CPU, and times it\n"
                           "  spgemm A [B]       the same for C = A B, or A A\n"
                           "  compare MATRIX     every format and cuSPARSE algorithm, with hardware counters\n"
                           "  compare A B        every way to compute A B, with its stages and counters\n"
                           "  write MATRIX FILE  saves it as Matrix Market, gzip'd if FILE ends in .gz\n"
                           "  plans              lists the formats with their settings\n"
                           "\n"
                           "A matrix is a Matrix Market file, gzip'd or not, or one of\n"
                           "  stencil:SIDE[:POINTS]  a cube with a stencil of 7 (default), 19 or 27 points\n"
                           "  fem:SIDE[:UNKNOWNS]    a cube of hexahedra; 3 unknowns a node by default\n"
                           "  rmat:SCALE[:EDGES]     a graph of 2^SCALE vertices; 16 edges each by default\n"
                           "\n"
                           "  --repeat N         N copies of each matrix along the diagonal\n"
                           "  --float            multiplies in single precision\n"
                           "  --own-formats      tunes without cuSPARSE among the candidates\n"
                           "  --json             prints one JSON object\n"
                           "  --plan NAME        spmv, spgemm: runs this plan, and does not tune\n"
                           "  -o, --output FILE  spgemm: saves C, as write does\n"
                           "  --half             spgemm, compare A B: lets Tensor Cores round to FP16\n"
                           "  --spgemm           compare, plans: for A A in place of A x\n"
                           "  --all              compare: lists every plan, not only each kind's best\n"
                           "  --no-counters      compare: only times\n"
                           "\n"
                           "example: sparse compare fem:45\n";

static const struct option options[] = {
    {"repeat", required_argument, NULL, 'r'}, {"float", no_argument, NULL, 'f'},
    {"own-formats", no_argument, NULL, 'w'},  {"json", no_argument, NULL, 'j'},
    {"plan", required_argument, NULL, 'p'},   {"all", no_argument, NULL, 'a'},
    {"no-counters", no_argument, NULL, 'n'},  {"output", required_argument, NULL, 'o'},
    {"half", no_argument, NULL, 'l'},         {"spgemm", no_argument, NULL, 's'},
    {"help", no_argument, NULL, 'h'},         {0},
};

static void run_write(const struct request *request) {
    struct sparse_csr csr = load_matrix(request->matrix, request->copies);
    must(sparse_write(&csr, request->second));
    sparse_csr_free(&csr);
}

static void run_plans(const struct request *request) {
    struct sparse_plan plan;
    struct spgemm_plan spgemm_plan;
    for (int index = 0; !request->is_spgemm && sparse_plan_at(index, &plan); index++)
        puts(sparse_plan_name(plan).text);
    for (int index = 0; request->is_spgemm && spgemm_plan_at(index, &spgemm_plan); index++)
        puts(spgemm_plan_name(spgemm_plan).text);
}

static void run_either_compare(const struct request *request) {
    if (request->is_spgemm || request->second)
        run_spgemm_compare(request);
    else if (request->allows_half)
        die(EXIT_USAGE, "--half is for a product of two matrices; add --spgemm");
    else
        run_compare(request);
}

static const struct command {
    const char *name;
    void (*run)(const struct request *request);
    int least_operands, most_operands;
    const char *operands, *options;
} commands[] = {
    {"info", run_info, 1, 1, "one matrix", "rj"},
    {"spmv", run_spmv, 1, 1, "one matrix", "rfwjp"},
    {"spgemm", run_spgemm, 1, 2, "one matrix or two", "rfwjpol"},
    {"compare", run_either_compare, 1, 2, "one matrix or two", "rfwjanls"},
    {"write", run_write, 2, 2, "a matrix and a file", "r"},
    {"plans", run_plans, 0, 0, "no argument", "s"},
    {0},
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
    request->candidates = letter == 'w' ? SPARSE_OWN_FORMATS : request->candidates;
    request->copies = letter == 'r' ? read_copies(optarg) : request->copies;
    request->plan = letter == 'p' ? optarg : request->plan;
    request->output = letter == 'o' ? optarg : request->output;
    request->allows_half |= letter == 'l';
    request->is_spgemm |= letter == 's';
    request->is_json |= letter == 'j';
    request->shows_all |= letter == 'a';
    request->skips_counters |= letter == 'n';
}

static const char *option_name(int letter) {
    const struct option *option = options;
    while (option->val != letter)
        option++;
    return option->name;
}

static struct request read_request(const struct command *command, int count, char **words) {
    struct request request = {.copies = 1};
    optind = 2;
    for (int letter; (letter = getopt_long(count, words, "ho:", options, NULL)) != -1;) {
        if (letter == 'h')
            exit(fputs(help, stdout) < 0);
        if (letter == '?')
            die(EXIT_USAGE, "try 'sparse --help'");
        if (!strchr(command->options, letter))
            die(EXIT_USAGE, "%s takes no --%s", command->name, option_name(letter));
        apply_option(&request, letter);
    }
    if (count - optind < command->least_operands || count - optind > command->most_operands)
        die(EXIT_USAGE, "%s takes %s; try 'sparse --help'", command->name, command->operands);
    request.matrix = words[optind];
    request.second = count - optind == 2 ? words[optind + 1] : NULL;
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
