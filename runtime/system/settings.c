#include "system/settings.h"

#include <locale.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* More variants at once than this would be chosen with too little known. */
enum { MOST_USUAL_JOBS = 32 };

/* Each list is in the order of its enum, with the default first. */
static const char *const modes[] = {"tune", "use", "retune", "off", "capture", NULL};
static const char *const strategies[] = {"auto", "exhaustive", "random", NULL};
static const char *const verbosities[] = {"summary", "quiet", "trials", NULL};
static const char *const turn_scopes[] = {"machine", "folder", NULL};
static const char *const switches[] = {"auto", "off", NULL};

static const char *value_of(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool settings_have(const char *name) {
    return value_of(name);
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

struct number_setting {
    const char *name, *wanted;
    double usual, least, most;
    bool is_whole;
};

static double read_number(struct settings *settings, struct number_setting setting) {
    const char *value = value_of(setting.name);
    /* The program may have chosen a locale with a decimal comma. */
    locale_t plain = value ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (!plain)
        return setting.usual;
    char *end;
    double number = strtod_l(value, &end, plain);
    freelocale(plain);
    if (!*end && number >= setting.least && number <= setting.most && (!setting.is_whole || number == floor(number)))
        return number;
    complain(settings, setting.name, setting.wanted, phrase_format("%.0f", setting.usual).text);
    return setting.usual;
}

/* One for each core that this process may use. */
static double usual_jobs(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? fmin(CPU_COUNT(&cores), MOST_USUAL_JOBS) : 1;
}

static void read_numbers(struct settings *settings) {
    static const char seconds[] = "a number of seconds", megabytes[] = "a number of megabytes from 1 up";
    settings->budget_s =
        read_number(settings, (struct number_setting){"GPUTUNE_BUDGET", seconds, 10, 0, INFINITY, false});
    settings->compile_timeout_s =
        read_number(settings, (struct number_setting){"GPUTUNE_COMPILE_TIMEOUT", seconds, 60, 0, INFINITY, false});
    settings->jobs = (unsigned)read_number(
        settings, (struct number_setting){"GPUTUNE_JOBS", "a count from 1 to 256", usual_jobs(), 1, MOST_JOBS, true});
    settings->seed = (uint64_t)read_number(
        settings, (struct number_setting){"GPUTUNE_SEED", "a whole number", 0, 0, UINT32_MAX, true});
    settings->cache_bytes =
        1e6 * read_number(settings, (struct number_setting){"GPUTUNE_CACHE_MB", megabytes, 4000, 1, 1e9, false});
    settings->capture_bytes =
        1e6 * read_number(settings, (struct number_setting){"GPUTUNE_CAPTURE_MB", megabytes, 4000, 1, 1e9, false});
}

static struct path read_folder(void) {
    const char *own = value_of("GPUTUNE_DIR"), *cache = value_of("XDG_CACHE_HOME"), *home = value_of("HOME");
    struct path folder = own     ? path_format("%s", own)
                         : cache ? path_format("%s/gputune", cache)
                         : home  ? path_format("%s/.cache/gputune", home)
                                 : (struct path){""};
    return path_absolute(folder.text);
}

static struct path read_capture_folder(const char *cache) {
    const char *own = value_of("GPUTUNE_CAPTURE_DIR");
    return own ? path_absolute(own) : *cache ? path_format("%s/captures", cache) : (struct path){""};
}

struct settings settings_read(void) {
    struct settings settings = {.folder = read_folder()};
    settings.capture_folder = read_capture_folder(settings.folder.text);
    settings.mode = read_word(&settings, "GPUTUNE_MODE", modes);
    settings.strategy = read_word(&settings, "GPUTUNE_SEARCH", strategies);
    settings.verbosity = read_word(&settings, "GPUTUNE_LOG", verbosities);
    settings.reads_counters = read_word(&settings, "GPUTUNE_COUNTERS", switches) == 0;
    settings.predicts = read_word(&settings, "GPUTUNE_PREDICT", switches) == 0;
    settings.shares_turns = read_word(&settings, "GPUTUNE_TURNS", turn_scopes) == 0;
    settings.nvcc = path_format("%s", value_of("GPUTUNE_NVCC") ?: "");
    read_numbers(&settings);
    return settings;
}
