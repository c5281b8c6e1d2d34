#include "cli/commands.h"

#include "cli/checkup.h"
#include "cli/page.h"
#include <getopt.h>
#include <stdarg.h>

static const char usage[] = "usage: gputune doctor\n"
                            "\n"
                            "Checks the installation, the toolkit, the driver, each GPU, the permission to\n"
                            "read counters and the store, and says how to mend each. It starts one short\n"
                            "kernel on each GPU. It exits with 1 if programs cannot tune here.\n"
                            "\n"
                            "example: gputune doctor\n";

void checkup_tell(struct checkup *checkup, enum grade grade, const char *subject, const char *format, ...) {
    static const char *const grades[GRADE_COUNT] = {"ok", "warning", "FAILED"};
    struct path text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text.text, sizeof text.text, format, arguments);
    va_end(arguments);
    page_line(phrase_format("%-8s%-9s", grades[grade], subject).text, "%s", text.text);
    checkup->findings[grade]++;
}

void checkup_advise(const char *format, ...) {
    struct path text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text.text, sizeof text.text, format, arguments);
    va_end(arguments);
    page_line("        to mend: ", "%s", text.text);
}

struct phrase version_text(int version) {
    return phrase_format("%d.%d", version / 1000, version % 1000 / 10);
}

static void check_settings(struct checkup *checkup) {
    if (*checkup->settings.complaint.text)
        checkup_tell(checkup, GRADE_WARNING, "settings", "%s", checkup->settings.complaint.text);
    if (checkup->settings.mode != MODE_TUNE && checkup->settings.mode != MODE_RETUNE) {
        checkup_tell(checkup, GRADE_WARNING, "settings", "GPUTUNE_MODE is %s, so programs make no trials",
                     checkup->settings.mode == MODE_USE   ? "use"
                     : checkup->settings.mode == MODE_OFF ? "off"
                                                          : "capture");
        checkup_advise("unset GPUTUNE_MODE");
    }
}

int command_doctor(int count, char **words) {
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(count, words, ":h", options, NULL);
    if (option != -1)
        return option == 'h' ? fputs(usage, stdout) < 0 : command_refuse_option(option, words);
    if (optind < count)
        return command_fail(EXIT_USAGE, "expected no argument, not '%s'; see gputune doctor --help", words[optind]);
    struct checkup checkup = {.settings = settings_read()};
    check_installation(&checkup);
    check_settings(&checkup);
    check_toolkit(&checkup);
    check_gpus(&checkup);
    check_cache(&checkup);
    unsigned failures = checkup.findings[GRADE_FAILED], warnings = checkup.findings[GRADE_WARNING];
    if (failures)
        printf("\nPrograms cannot tune here until what FAILED is mended.\n");
    else
        printf("\nPrograms can tune here%s.\n",
               warnings ? phrase_format(", with %s", count_text(warnings, "warning").text).text : "");
    return failures > 0;
}
