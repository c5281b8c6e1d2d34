#include "cli/commands.h"

#include "cache/gathering.h"
#include "cli/page.h"
#include "cli/writable_store.h"
#include "store/merge.h"
#include "system/settings.h"
#include <errno.h>
#include <getopt.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] = "usage: gputune merge STORE...\n"
                            "\n"
                            "Adds other stores to the one in GPUTUNE_DIR, and says what was new. A STORE is\n"
                            "a cache's folder, whose compiled variants come too, or a store.sqlite file. It\n"
                            "is only read. Programs will run what it holds, so name only those you trust.\n"
                            "\n"
                            "Order and repetition make no difference. Where stores disagree, a failure\n"
                            "beats a pass, and a complete search beats any other decision.\n"
                            "\n"
                            "example: gputune merge /scratch/node*/gputune from_ana/store.sqlite\n";

/* Dates of use are not worth a line. */
static const char *const nouns[] = {
    [TABLE_RESULTS] = "result",      [TABLE_DECISIONS] = "decision",          [TABLE_LESSONS] = "lesson",
    [TABLE_VERDICTS] = "comparison", [TABLE_REFERENCES] = "reference result", [TABLE_JOURNAL] = "unfinished trial",
};

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* The cache of a node whose ranks only compiled and tried, or ran a program that may not tune. */
static bool is_cache_without_store(const char *path) {
    return access(path_format("%s/store.sqlite", path).text, F_OK) != 0 && errno == ENOENT &&
           (is_folder(path_format("%s/locks", path).text) || is_folder(path_format("%s/code", path).text) ||
            is_folder(path_format("%s/logs", path).text));
}

static struct store *open_source(const char *source, struct phrase *trouble) {
    if (is_cache_without_store(source))
        return store_open(NULL, true, trouble);
    return store_open_copy(path_format(is_folder(source) ? "%s/store.sqlite" : "%s", source).text, trouble);
}

/* All are joined apart from the target, which so gets all of them or none. Null after an error. */
static struct store *join_sources(int count, char **sources) {
    struct store *joined = NULL;
    for (int index = 0; index < count; index++) {
        struct phrase trouble = {""};
        struct store *source = open_source(sources[index], &trouble);
        bool is_joined = source && (!joined || store_merge(joined, source, &(struct merge_tally){0}));
        if (source && !is_joined)
            trouble = phrase_format("cannot add %.150s to a temporary copy, as %.200s", sources[index],
                                    store_take_trouble(joined).text);
        if (joined)
            store_close(source);
        else
            joined = source;
        if (!is_joined) {
            command_fail(1, "%s; nothing was merged", trouble.text);
            store_close(joined);
            return NULL;
        }
    }
    return joined;
}

static void add_count(struct phrase *list, double count, const char *noun) {
    if (count)
        phrase_add(list, "%s%s", *list->text ? ", " : "", count_text(count, noun).text);
}

static void tell(const struct merge_tally *tally, const struct gathering *gathering) {
    struct phrase added = {""}, replaced = {""};
    for (size_t table = 0; table < COUNT_OF(nouns); table++) {
        add_count(&added, tally->added[table], nouns[table]);
        add_count(&replaced, tally->replaced[table], nouns[table]);
    }
    add_count(&added, gathering->variants, "compiled variant");
    add_count(&added, gathering->winners, "winner's note");
    page_line("added     ", "%s", added.text);
    page_line("replaced  ", "%s", replaced.text);
    if (gathering->unreadable)
        page_line("left out  ", "%s of code that could not be read whole",
                  count_text(gathering->unreadable, "file").text);
    if (tally->failed_winners)
        page_line("barred    ", "%s that somebody saw fail; a run that may tune chooses again",
                  count_text(tally->failed_winners, "winner").text);
    page_line("", "%s %s", *added.text || *replaced.text ? "Merged into" : "Found nothing new for", gathering->folder);
}

static int merge_into(struct store *target, const char *folder, struct store *joined, int count, char **sources) {
    struct gathering gathering = {.folder = folder};
    struct merge_tally tally;
    /* The code comes first, so that no program meets a decision without it. */
    for (int index = 0; index < count; index++)
        if (is_folder(sources[index]) && !gathering_add(&gathering, sources[index]))
            return command_fail(1, "%s; the store is as it was", gathering.trouble.text);
    if (!store_merge(target, joined, &tally))
        return command_fail(1, "%s; the store is as it was", store_take_trouble(target).text);
    tell(&tally, &gathering);
    return 0;
}

static int merge(const char *folder, int count, char **sources) {
    struct store *joined = join_sources(count, sources);
    if (!joined)
        return 1;
    struct store *target = writable_store_open(folder);
    int status = target ? merge_into(target, folder, joined, count, sources) : 1;
    store_close(target);
    store_close(joined);
    return status;
}

int command_merge(int count, char **words) {
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(count, words, ":h", options, NULL);
    if (option != -1)
        return option == 'h' ? fputs(usage, stdout) < 0 : command_refuse_option(option, words);
    if (optind == count)
        return command_fail(EXIT_USAGE, "expected a store to merge; see gputune merge --help");
    return merge(settings_read().folder.text, count - optind, words + optind);
}
