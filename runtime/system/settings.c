#include "system/settings.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double default_budget_s = 10;

/* Each list is in the order of its enum, with the default first. */
static const char *const modes[] = {"tune", "use", "retune", "off", NULL};
static const char *const strategies[] = {"auto", "exhaustive", "random", NULL};
static const char *const verbosities[] = {"summary", "quiet", "trials", NULL};
static const char *const counter_uses[] = {"auto", "off", NULL};

static const char *value_of(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void complain(struct settings *settings, const char *name, const char *wanted, const char *standing) {
    phrase_add(&settings->complaint, "%s%s is '%.40s', not %s; using %s", *settings->complaint.text ? ". " : "", name,
               getenv(name), wanted, standing);
}

static int read_word(struct settings *settings, const char *name, const char *const *words) {
    const char *value = value_of(name);
    struct phrase wanted = {""};
    for (int index = 0; value && words[index]; index++) {
        if (!strcasecmp(value, words[index]))
            return index;
        phrase_add(&wanted, "%s%s", !index ? "" : words[index + 1] ? ", " : " or ", words[index]);
    }
    if (value)
        complain(settings, name, wanted.text, words[0]);
    return 0;
}

static double read_budget(struct settings *settings) {
    const char *value = value_of("GPUTUNE_BUDGET");
    /* The program may have chosen a locale with a decimal comma. */
    locale_t plain = value ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (!plain)
        return default_budget_s;
    char *end;
    double budget_s = strtod_l(value, &end, plain);
    freelocale(plain);
    if (!*end && budget_s >= 0)
        return budget_s;
    complain(settings, "GPUTUNE_BUDGET", "a number of seconds", "10");
    return default_budget_s;
}

static struct path read_folder(void) {
    const char *own = value_of("GPUTUNE_DIR"), *cache = value_of("XDG_CACHE_HOME"), *home = value_of("HOME");
    struct path folder = own     ? path_format("%s", own)
                         : cache ? path_format("%s/gputune", cache)
                         : home  ? path_format("%s/.cache/gputune", home)
                                 : (struct path){""};
    struct path current;
    /* The program may change its working folder later. */
    if (*folder.text && *folder.text != '/' && getcwd(current.text, sizeof current.text))
        return path_format("%s/%s", current.text, folder.text);
    return folder;
}

struct settings settings_read(void) {
    struct settings settings = {.folder = read_folder()};
    settings.mode = read_word(&settings, "GPUTUNE_MODE", modes);
    settings.strategy = read_word(&settings, "GPUTUNE_SEARCH", strategies);
    settings.verbosity = read_word(&settings, "GPUTUNE_LOG", verbosities);
    settings.reads_counters = read_word(&settings, "GPUTUNE_COUNTERS", counter_uses) == 0;
    settings.budget_s = read_budget(&settings);
    return settings;
}
