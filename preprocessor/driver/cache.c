#include "driver/cache.h"

#include "base/files.h"
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_WINNERS = 24 };

struct winner {
    const char *text;
    time_t last_won;
};

const char *cache_path(struct arena *arena, const char *part) {
    const char *own = getenv("GPUTUNE_DIR"), *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (own && *own)
        return arena_format(arena, "%s/%s", own, part);
    if (cache && *cache)
        return arena_format(arena, "%s/gputune/%s", cache, part);
    return home && *home ? arena_format(arena, "%s/.cache/gputune/%s", home, part) : NULL;
}

static int by_text(const void *left, const void *right) {
    return strcmp(((const struct winner *)left)->text, ((const struct winner *)right)->text);
}

static int latest_first(const void *left, const void *right) {
    const struct winner *first = left, *second = right;
    return first->last_won == second->last_won ? by_text(left, right) : first->last_won > second->last_won ? -1 : 1;
}

string_list cache_find_winners(struct arena *arena, const char *code_key) {
    const char *folder = cache_path(arena, arena_format(arena, "winners/%s", code_key));
    DIR *listing = folder ? opendir(folder) : NULL;
    VECTOR(struct winner) winners = {0};
    string_list texts = {0};
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *path = arena_format(arena, "%s/%s", folder, entry->d_name), *text = file_read(arena, path, NULL);
        struct stat status;
        if (text && stat(path, &status) == 0)
            VECTOR_PUSH(arena, winners, {text, status.st_mtime});
    }
    if (listing)
        closedir(listing);
    if (!winners.count)
        return texts;
    qsort(winners.items, winners.count, sizeof *winners.items, latest_first);
    winners.count = winners.count < MOST_WINNERS ? winners.count : MOST_WINNERS;
    /* So that the same winners give the same program, whenever they won. */
    qsort(winners.items, winners.count, sizeof *winners.items, by_text);
    VECTOR_EACH (winner, winners)
        VECTOR_PUSH(arena, texts, winner->text);
    return texts;
}
