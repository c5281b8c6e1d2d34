#include "cli/testing/junit.h"

#include "cli/output.h"
#include <jansson.h>
#include <string.h>

struct suite {
    const char *name;
    outcome_list outcomes;
};

/* A compiler quotes source in whatever encoding it has, and XML takes neither that nor control characters. */
static void write_escaped(FILE *out, const char *text, size_t length) {
    json_t *as_utf8 = json_stringn(text, length);
    for (const unsigned char *at = (const unsigned char *)text; length--; at++) {
        if (strchr("<>&\"", *at))
            fprintf(out, "&#%d;", *at);
        else
            fputc((*at < ' ' && *at != '\n' && *at != '\t') || (*at > '~' && !as_utf8) ? '?' : *at, out);
    }
    json_decref(as_utf8);
}

static void write_attribute(FILE *out, const char *name, const char *text) {
    fprintf(out, " %s=\"", name);
    write_escaped(out, text, strcspn(text, "\n"));
    fputc('"', out);
}

static void write_case(FILE *out, const struct outcome *outcome) {
    static const char *const elements[] = {"system-out", "failure", "skipped", "error", "error"};
    fputs("    <testcase", out);
    write_attribute(out, "classname", outcome->kernel);
    write_attribute(out, "name", outcome->name);
    fprintf(out, " time=\"%.3f\">\n      <%s", outcome->seconds, elements[outcome->verdict]);
    if (outcome->verdict != VERDICT_PASSED)
        write_attribute(out, "message", outcome->message);
    fputc('>', out);
    write_escaped(out, outcome->message, strlen(outcome->message));
    fprintf(out, "</%s>\n    </testcase>\n", elements[outcome->verdict]);
}

static bool write_suite(FILE *out, const void *context) {
    const struct suite *suite = context;
    double seconds = 0;
    LIST_EACH (outcome, suite->outcomes)
        seconds += outcome->seconds;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite", out);
    write_attribute(out, "name", suite->name);
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\">\n",
            suite->outcomes.count, outcomes_count(suite->outcomes, 0, VERDICT_FAILED),
            outcomes_count(suite->outcomes, 0, VERDICT_BROKEN), outcomes_count(suite->outcomes, 0, VERDICT_SKIPPED),
            seconds);
    LIST_EACH (outcome, suite->outcomes)
        write_case(out, outcome);
    fputs("  </testsuite>\n</testsuites>\n", out);
    return true;
}

int junit_write(const char *path, const char *suite, outcome_list outcomes) {
    return output_write(path, write_suite, &(struct suite){suite, outcomes});
}
