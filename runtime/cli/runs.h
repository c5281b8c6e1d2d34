/* Which run's log a command works on, and which of its entries. Those that fail have printed why. */
#pragma once
#include "cache/inventory.h"
#include "core/phrase.h"
#include "system/paths.h"
#include <jansson.h>

#define SITE_MEANING "NAME or FILE:LINE, and then /N for only its Nth shape\n"
#define SITE_USAGE "  SITE         " SITE_MEANING
#define RUN_USAGE                                                                                                      \
    "  --run RUN    its number in gputune log --list (default 1), a log's file, or\n"                                  \
    "               gpu:TEXT for the newest run on a GPU with TEXT in its name\n"

struct runs {
    struct path folder; /* that the names begin at */
    item_list logs;     /* the newest first; free its items */
};

/* Prints nothing. Returns why the folder is not to be trusted, or an empty phrase. */
struct phrase runs_find(struct runs *runs);
/* False if there is none. */
bool runs_list(struct runs *runs);
struct path runs_path(const struct runs *runs, size_t position);

/* These return null on failure. `run` is null for the newest, or as RUN_USAGE says; gpu:TEXT keeps only that GPU's
 * entries. */
json_t *run_load(const char *run);
json_t *run_load_file(const char *path);

/* Leaves the log only the entries of `site`: NAME or FILE:LINE, then /N for just its Nth shape. Null keeps all. */
bool run_keep_site(json_t *log, const char *site);
