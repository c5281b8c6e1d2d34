#include "cli/testing/last_results.h"

#include "cli/runs.h"
#include "core/space.h"
#include "log/log.h"
#include "log/reading.h"
#include "system/files.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* An editor asks at every save, so a site that has not run for long goes without. */
enum { MOST_LOGS_SEARCHED = 200 };

/* "H100" for "NVIDIA H100 80GB HBM3", and "A100" for "NVIDIA A100-SXM4-40GB". */
static struct phrase short_device_name(const char *name) {
    static const char *const brands[] = {"NVIDIA ", "Tesla ", "GeForce "};
    for (size_t index = 0; index < COUNT_OF(brands); index++)
        name += strncmp(name, brands[index], strlen(brands[index])) ? 0 : strlen(brands[index]);
    size_t length = strcspn(name, "-");
    for (const char *space = name; (space = strchr(space, ' ')) && space < name + length; space++)
        if (isdigit((unsigned char)space[1]) && !strncmp(space + 1 + strspn(space + 1, "0123456789"), "GB", 2))
            length = space - name;
    return phrase_format("%.*s", (int)length, name);
}

static struct phrase summary_of(const json_t *entry) {
    struct phrase device = short_device_name(field_text(entry, "device"));
    if (!strcmp(field_text(entry, "decision"), "original"))
        return phrase_format("not tuned on %.80s: %.280s", device.text, field_text(entry, "reason"));
    if (!entry_has_winner(entry))
        return phrase_format("fastest as written on %.80s", device.text);
    if (entry_is_built_in(entry))
        return phrase_format("%.280s, built in for %.80s", config_label(entry_best_config(entry)).text, device.text);
    double gain = entry_time_us(entry, "original") / entry_time_us(entry, "best");
    return phrase_format("%.280s, %.*fx on %.80s", config_label(entry_best_config(entry)).text, gain < 1.1 ? 2 : 1,
                         gain, device.text);
}

/* A log names a file as its compiler was given it, from a folder that the log does not know. */
static bool names_file(const char *logged, const char *real) {
    char resolved[PATH_MAX];
    if (*logged == '/')
        return realpath(logged, resolved) && !strcmp(resolved, real);
    while (!strncmp(logged, "../", 3) || !strncmp(logged, "./", 2))
        logged = strchr(logged, '/') + 1;
    return path_ends_with(real, logged);
}

static bool shares_its_name(const json_t *sites, const json_t *site) {
    const json_t *other;
    size_t index;
    json_array_foreach (sites, index, other)
        if (other != site && !strcmp(field_text(other, "log_name"), field_text(site, "log_name")))
            return true;
    return false;
}

/* Of a site's shapes, the one that takes longest. Lines move as a file is edited, so they only tell namesakes apart. */
static const json_t *find_entry(const json_t *log, const json_t *site, bool needs_line) {
    const json_t *found = NULL, *entry;
    char real[PATH_MAX];
    size_t index;
    if (!realpath(field_text(site, "file"), real))
        return NULL;
    json_array_foreach (json_object_get(log, "sites"), index, entry)
        if (!strcmp(field_text(entry, "name"), field_text(site, "log_name")) &&
            (!needs_line || field_number(entry, "line") == field_number(site, "line")) &&
            names_file(field_text(entry, "file"), real) &&
            (!found || entry_time_us(entry, "original") > entry_time_us(found, "original")))
            found = entry;
    return found;
}

static void take_result(const json_t *sites, json_t *site, const json_t *log, const char *path) {
    bool needs_line = shares_its_name(sites, site);
    const json_t *entry = find_entry(log, site, needs_line);
    if (!entry)
        return;
    struct path selector =
        needs_line ? path_format("%s:%.0f", basename(field_text(entry, "file")), field_number(entry, "line"))
                   : path_format("%s", field_text(entry, "name"));
    json_object_set_new(site, "last",
                        json_pack("{so so so}", "summary", json_from_bytes(summary_of(entry).text), "run",
                                  json_from_bytes(path), "site", json_from_bytes(selector.text)));
}

static bool lacks_result(const json_t *site) {
    return field_number(site, "variants") > 0 && json_is_null(json_object_get(site, "last"));
}

/* Parsing is what takes time, so a log is first searched for the file's name. False once no site lacks a result. */
static bool search_log(json_t *sites, const char *path) {
    struct contents contents = contents_read(path);
    json_t *log = NULL, *site;
    bool any_lacks = false;
    size_t index;
    json_array_foreach (sites, index, site) {
        if (lacks_result(site) && contents.bytes && strstr(contents.bytes, basename(field_text(site, "file")))) {
            log = log ?: json_loadb(contents.bytes, contents.size, 0, NULL);
            if (field_number(log, "format") == LOG_FORMAT)
                take_result(sites, site, log, path);
        }
        any_lacks |= lacks_result(site);
    }
    json_decref(log);
    free(contents.bytes);
    return any_lacks;
}

void last_results_add(json_t *sites) {
    struct runs runs;
    json_t *site;
    size_t index;
    json_array_foreach (sites, index, site)
        json_object_set_new(site, "last", json_null());
    runs_find(&runs);
    for (size_t position = 0; position < runs.logs.count && position < MOST_LOGS_SEARCHED; position++)
        if (!search_log(sites, runs_path(&runs, position).text))
            break;
    free(runs.logs.items);
}
