/* Reading somebody's store without changing it: upgrading and mending happen in a temporary copy. */
#include "store/database.h"
#include "store/merge.h"

#include "system/files.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FIRST_FORMAT_WITH_USES = 3 };

/* Returns SQLite's extended code. */
static int read_file(struct store *copy, const char *path, int flags) {
    sqlite3 *file = NULL;
    int code = sqlite3_open_v2(path, &file, flags, NULL);
    if (!code) {
        sqlite3_busy_handler(file, database_wait, copy);
        sqlite3_extended_result_codes(file, true);
        code = sqlite3_exec(file, "BEGIN; SELECT count(*) FROM sqlite_master", NULL, NULL, NULL);
    }
    code = code ?: database_copy(copy->database, "main", file);
    sqlite3_close(file);
    return code;
}

static bool copy_file(const char *from, const char *to, const char *suffix) {
    struct contents contents = contents_read(path_format("%s%s", from, suffix).text);
    bool is_copied =
        contents.bytes && file_publish(path_format("%s%s", to, suffix).text, contents.bytes, contents.size);
    free(contents.bytes);
    return is_copied;
}

/* A job that was killed while it wrote has left a journal, and rolling that back writes to the file. The journal goes
 * first, because it still fits if another process rolls back meanwhile. */
static int read_interrupted_file(struct store *copy) {
    const char *temporary = getenv("TMPDIR");
    struct path folder = path_format("%s/gputune-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(folder.text))
        return SQLITE_CANTOPEN;
    struct path path = path_format("%s/store.sqlite", folder.text);
    int code = copy_file(copy->path.text, path.text, "-journal") && copy_file(copy->path.text, path.text, "")
                   ? read_file(copy, path.text, SQLITE_OPEN_READWRITE)
                   : SQLITE_IOERR;
    file_remove_all(folder.text);
    return code;
}

static bool bring_up_to_date(struct store *copy, const struct stat *file) {
    int format = (int)database_number(copy, database_query(copy, "PRAGMA user_version", ""));
    if (!format)
        copy->trouble = phrase_format("%.300s is not a store of gputune's", copy->path.text);
    if (!format || !store_verify(copy) || !database_upgrade(copy) || !store_is_mergeable(copy))
        return false;
    /* The upgrade gives today's date to what has none, which would make each merge differ. */
    return format >= FIRST_FORMAT_WITH_USES ||
           database_finish(copy, database_query(copy,
                                                "UPDATE uses SET used_at = ? WHERE context NOT IN "
                                                "(SELECT context FROM decisions)",
                                                "i", (int64_t)file->st_mtime));
}

static bool fill(struct store *copy) {
    struct stat file;
    if (stat(copy->path.text, &file) != 0 || !S_ISREG(file.st_mode)) {
        copy->trouble = phrase_format("%.300s is not a file", copy->path.text);
        return false;
    }
    if (!database_check(copy, sqlite3_open("", &copy->database)))
        return false;
    int code = read_file(copy, copy->path.text, SQLITE_OPEN_READONLY);
    code = code == SQLITE_READONLY_ROLLBACK ? read_interrupted_file(copy) : code;
    if (code == SQLITE_NOTADB) {
        copy->trouble = phrase_format("%.300s is not a store of gputune's, or is damaged", copy->path.text);
        return false;
    }
    return database_check(copy, code & UINT8_MAX) && bring_up_to_date(copy, &file);
}

struct store *store_open_copy(const char *path, struct phrase *trouble) {
    struct store *copy = calloc(1, sizeof *copy);
    /* A journal lies beside the file itself, and not beside a link to it. */
    if (!copy || !realpath(path, copy->path.text)) {
        *trouble = phrase_format("cannot read %.300s: %s", path, strerror(errno));
        free(copy);
        return NULL;
    }
    copy->is_writable = copy->is_copy = true;
    if (fill(copy))
        return copy;
    *trouble = store_take_trouble(copy);
    store_close(copy);
    return NULL;
}
