#include "cli/runs.h"

#include "cli/commands.h"
#include "cli/page.h"
#include "log/log.h"
#include "log/reading.h"
#include "system/settings.h"
#include "system/trust.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A log's name begins with the moment at which its run did. */
static int newest_first(const void *left, const void *right) {
    return strcmp(((const struct item *)right)->name, ((const struct item *)left)->name);
}

static item_list finished_logs(const char *folder) {
    item_list logs = inventory_take(folder, SHELF_LOGS);
    size_t kept = 0;
    LIST_EACH (log, logs)
        if (!strcmp(strrchr(log->name, '.'), ".json"))
            logs.items[kept++] = *log;
    logs.count = kept;
    if (kept)
        qsort(logs.items, kept, sizeof *logs.items, newest_first);
    return logs;
}

struct phrase runs_find(struct runs *runs) {
    *runs = (struct runs){.folder = settings_read().folder};
    struct phrase refusal = trust_refusal(runs->folder.text);
    if (*runs->folder.text && !*refusal.text)
        runs->logs = finished_logs(runs->folder.text);
    return refusal;
}

bool runs_list(struct runs *runs) {
    struct phrase refusal = runs_find(runs);
    if (*refusal.text)
        return command_fail(false, "programs leave no log: %s", refusal.text);
    return runs->logs.count ||
           command_fail(false,
                        "there is no log in '%s' yet; run a program built with gtpp first, with the same GPUTUNE_DIR",
                        runs->folder.text);
}

struct path runs_path(const struct runs *runs, size_t position) {
    return path_format("%s/%s", runs->folder.text, runs->logs.items[position].name);
}

static bool is_log(const json_t *log, const char *path) {
    json_int_t format = json_integer_value(json_object_get(log, "format"));
    return (format == LOG_FORMAT && json_is_array(json_object_get(log, "sites"))) ||
           command_fail(false, "%s is %s", path, format > LOG_FORMAT ? "from a newer gputune" : "not a log");
}

json_t *run_load_file(const char *path) {
    json_error_t error;
    struct stat file;
    if (stat(path, &file) == 0 && S_ISDIR(file.st_mode)) {
        command_fail(1, "%s is a folder; name a log in it, or give it as GPUTUNE_DIR", path);
        return NULL;
    }
    json_t *log = json_load_file(path, 0, &error);
    if (!log && error.line < 0)
        command_fail(1, "%s", error.text);
    else if (!log)
        command_fail(1, "%s:%d:%d: not a log: %s", path, error.line, error.column, error.text);
    else if (is_log(log, path))
        return log;
    json_decref(log);
    return NULL;
}

static bool is_number(const char *text) {
    return *text && !text[strspn(text, "0123456789")];
}

static bool keep_device(json_t *log, const char *device) {
    json_t *kept = json_array(), *entry;
    size_t index;
    json_array_foreach (json_object_get(log, "sites"), index, entry)
        if (strcasestr(field_text(entry, "device"), device))
            json_array_append(kept, entry);
    bool has_any = json_array_size(kept);
    return json_object_set_new(log, "sites", kept) == 0 && has_any;
}

static json_t *load_newest_on(const char *device) {
    struct runs runs;
    json_t *log = NULL;
    bool has_runs = runs_list(&runs);
    for (size_t position = 0; !log && position < runs.logs.count; position++) {
        log = json_load_file(runs_path(&runs, position).text, 0, NULL);
        if (field_number(log, "format") != LOG_FORMAT || !keep_device(log, device)) {
            json_decref(log);
            log = NULL;
        }
    }
    if (has_runs && !log)
        command_fail(1, "no run was on a GPU with '%s' in its name; gputune log --list shows theirs", device);
    free(runs.logs.items);
    return log;
}

json_t *run_load(const char *run) {
    static const char device_prefix[] = "gpu:";
    if (run && strncmp(run, device_prefix, strlen(device_prefix)) == 0)
        return load_newest_on(run + strlen(device_prefix));
    if (run && !is_number(run))
        return run_load_file(run);
    size_t number = run ? strtoull(run, NULL, 10) : 1;
    struct runs runs;
    bool exists = runs_list(&runs) &&
                  ((number && number <= runs.logs.count) ||
                   command_fail(false, "there is no run %s; gputune log --list shows 1 to %zu", run, runs.logs.count));
    json_t *log = exists ? run_load_file(runs_path(&runs, number - 1).text) : NULL;
    free(runs.logs.items);
    return log;
}

/* The file may be given without its folders. */
static bool is_of_site(const json_t *entry, const char *site) {
    struct path place = path_format("/%s:%.0f", field_text(entry, "file"), field_number(entry, "line"));
    return !strcmp(field_text(entry, "name"), site) || path_ends_with(place.text, site);
}

static bool refuse_site(const json_t *entries, const char *site) {
    json_t *names = json_object(), *entry;
    struct phrase known = {""};
    const char *name;
    size_t index;
    json_array_foreach (entries, index, entry)
        json_object_set_new(names, field_text(entry, "name"), json_true());
    json_object_foreach (names, name, entry)
        phrase_add(&known, "%s%s", *known.text ? ", " : "", name);
    json_decref(names);
    page_disarm(known.text);
    return command_fail(false, "this run has no site '%s'; it has %s", site, *known.text ? known.text : "none");
}

bool run_keep_site(json_t *log, const char *site) {
    if (!site)
        return true;
    const char *slash = strrchr(site, '/');
    bool names_shape = slash && is_number(slash + 1);
    struct path name = path_format("%.*s", (int)(names_shape ? (size_t)(slash - site) : strlen(site)), site);
    size_t wanted = names_shape ? strtoull(slash + 1, NULL, 10) : 0, shapes = 0, index;
    json_t *entries = json_object_get(log, "sites"), *kept = json_array(), *entry;
    json_array_foreach (entries, index, entry)
        if (is_of_site(entry, name.text) && (++shapes == wanted || !names_shape))
            json_array_append(kept, entry);
    if (json_array_size(kept))
        return json_object_set_new(log, "sites", kept) == 0;
    json_decref(kept);
    return shapes
               ? command_fail(false, "there is no %s; that site has %s", site, count_text((double)shapes, "shape").text)
               : refuse_site(entries, name.text);
}
