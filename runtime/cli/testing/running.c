#include "cli/testing/job.h"

#include "cli/page.h"
#include "log/reading.h"
#include "system/clock.h"
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static struct phrase describe_ending(const struct child *child) {
    return child->signal
               ? phrase_format("The program ended by signal %d (%s).", child->signal, strsignal(child->signal))
               : phrase_format("The program ended with status %d.", child->status);
}

/* A kernel cannot end the host program, so this is the work of the user's host code. */
static void note_sudden_end(struct job *job, const char *kernel, const struct child *child) {
    struct phrase message = describe_ending(child);
    if (child->signal == SIGSEGV || child->signal == SIGBUS)
        phrase_add(&message, " Does the reference, or an expression in the directive, reach outside an array?");
    if (child->signal == SIGABRT)
        phrase_add(&message, " Did an assert in the reference fail, or did it write outside an array?");
    if (child->signal == SIGFPE)
        phrase_add(&message, " Does the reference, or an expression in the directive, divide by zero?");
    struct outcome *last = job->outcomes.count ? &job->outcomes.items[job->outcomes.count - 1] : NULL;
    if (!last || last->verdict != VERDICT_BEGUN) {
        outcomes_add(&job->outcomes, VERDICT_BROKEN, kernel, "program", "", 0);
        last = &job->outcomes.items[job->outcomes.count - 1];
    }
    free(last->message);
    last->message = strdup(message.text);
    last->verdict = VERDICT_FAILED;
    printf("  %-22s FAILED\n", last->name);
    page_line("    ", "%s", message.text);
}

static word_list command_for(const struct job *job, const char *kernel, const char *phase) {
    const char *pairs[][2] = {
        {"--kernel", kernel}, {"--only", phase}, {"--device", job->device}, {"--timeout", job->timeout}};
    word_list words = {0};
    words_add(&words, job->program.text);
    for (size_t index = 0; index < COUNT_OF(pairs); index++) {
        if (pairs[index][1]) {
            words_add(&words, pairs[index][0]);
            words_add(&words, pairs[index][1]);
        }
    }
    return words;
}

static void run_phase(struct job *job, const char *kernel, const char *phase) {
    struct path records = path_format("%s/records.tsv", job->folder.text);
    word_list words = command_for(job, kernel, phase);
    size_t first = job->outcomes.count;
    words_add(&words, "--records");
    words_add(&words, records.text);
    words_add(&words, NULL);
    struct child child = child_run(words.items, 0);
    outcomes_take_records(&job->outcomes, records.text);
    if (!children_caught_signal() && (outcomes_count(job->outcomes, first, VERDICT_BEGUN) ||
                                      (child.status && !outcomes_count_setbacks(job->outcomes, first))))
        note_sudden_end(job, kernel, &child);
    child_forget(&child);
    free(words.items);
}

/* False if no other kernel would fare better, as without a GPU. */
static bool run_kernel(struct job *job, const json_t *test) {
    const char *kernel = field_text(test, "name");
    size_t first = job->outcomes.count;
    run_phase(job, kernel, "tests");
    if (outcomes_count(job->outcomes, first, VERDICT_BROKEN))
        return false;
    if (job->sanitizes) {
        word_list words = command_for(job, kernel, "launches");
        job_sanitize(job, kernel, words);
        free(words.items);
    }
    if (job->tunes && field_number(test, "variants") > 0 && !outcomes_count_setbacks(job->outcomes, first))
        run_phase(job, kernel, "tuning");
    return true;
}

static void run_own_program(struct job *job) {
    word_list words = command_for(job, NULL, NULL);
    if (!job->tunes)
        setenv("GPUTUNE_MODE", "off", true);
    double began_s = clock_now_s();
    struct child child = child_run((const char *[]){job->program.text, NULL}, 0);
    struct phrase ending = describe_ending(&child);
    outcomes_add(&job->outcomes, child.status ? VERDICT_FAILED : VERDICT_PASSED, "main", "as written", ending.text,
                 clock_now_s() - began_s);
    if (child.status && !children_caught_signal())
        puts(ending.text);
    child_forget(&child);
    if (job->sanitizes) {
        setenv("GPUTUNE_MODE", "off", true);
        job_sanitize(job, "main", words);
    }
    free(words.items);
}

void job_run(struct job *job) {
    const json_t *test;
    size_t index;
    if (!json_array_size(job->tests))
        return run_own_program(job);
    /* The host program tells each decision itself. */
    setenv("GPUTUNE_LOG", "quiet", false);
    json_array_foreach (job->tests, index, test)
        if (!run_kernel(job, test) || children_caught_signal())
            return;
    size_t skipped = outcomes_count(job->outcomes, 0, VERDICT_SKIPPED);
    printf("%zu passed, %zu failed%s\n", outcomes_count(job->outcomes, 0, VERDICT_PASSED),
           outcomes_count_setbacks(job->outcomes, 0), skipped ? phrase_format(", %zu skipped", skipped).text : "");
}
