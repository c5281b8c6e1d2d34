/* The store's file: opening it, bringing it to the current format, and setting it aside when it is damaged. */
#include "store/database.h"

#include "system/clock.h"
#include "system/hush.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Entry n turns format n into format n + 1. A released entry never changes. Each only adds, and a
 * column that is not there reads as empty, so a store that cannot be written is read as it is. */
static const char *const migrations[] = {
    "CREATE TABLE results (context BLOB NOT NULL, config TEXT NOT NULL, status TEXT NOT NULL, time_us REAL NOT NULL,"
    "  detail TEXT, counters TEXT, signature INTEGER NOT NULL, is_original INTEGER NOT NULL, UNIQUE (context, config));"
    "CREATE TABLE decisions (context BLOB NOT NULL, family BLOB NOT NULL, space BLOB NOT NULL, site TEXT NOT NULL,"
    "  device TEXT NOT NULL, shape TEXT NOT NULL, winner TEXT NOT NULL, is_complete INTEGER NOT NULL,"
    "  reason TEXT NOT NULL, counters_note TEXT NOT NULL, decided_at INTEGER NOT NULL,"
    "  UNIQUE (context, space));"
    "CREATE INDEX decisions_by_family ON decisions (family);"
    "CREATE TABLE verdicts (key BLOB PRIMARY KEY, difference TEXT NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE reference_results (key BLOB PRIMARY KEY, bytes BLOB NOT NULL);"
    "CREATE TABLE reference_uses (key BLOB PRIMARY KEY, size INTEGER NOT NULL, used_at INTEGER NOT NULL);"
    "CREATE TABLE journal (key BLOB PRIMARY KEY, strikes INTEGER NOT NULL) WITHOUT ROWID;",
    "ALTER TABLE decisions ADD COLUMN search_note TEXT NOT NULL DEFAULT '';",
    "CREATE TABLE uses (context BLOB PRIMARY KEY, used_at INTEGER NOT NULL);"
    "INSERT INTO uses SELECT context, max(decided_at) FROM decisions GROUP BY context;"
    "INSERT OR IGNORE INTO uses SELECT DISTINCT context, strftime('%s') FROM results;",
    "ALTER TABLE results ADD COLUMN traits TEXT;"
    "CREATE TABLE lessons (context BLOB PRIMARY KEY, kin BLOB NOT NULL, site TEXT NOT NULL, kind TEXT NOT NULL,"
    "  situation TEXT NOT NULL, params TEXT NOT NULL, is_complete INTEGER NOT NULL);"
    "CREATE INDEX lessons_by_kin ON lessons (kin);",
    ("ALTER TABLE decisions ADD COLUMN was_predicted INTEGER NOT NULL DEFAULT 0;"
     "UPDATE decisions SET was_predicted = search_note LIKE 'there was none: a model chose what to try,%';"),
};
static const int current_format = COUNT_OF(migrations);
static const double renaming_wait_s = 3;

/* Below zero on failure. */
static int read_format(struct store *store) {
    sqlite3_stmt *statement = database_query(store, "PRAGMA user_version", "");
    bool has_row = database_next_row(store, statement);
    int format = has_row ? sqlite3_column_int(statement, 0) : -1;
    sqlite3_finalize(statement);
    if (has_row && format < 0)
        database_note_damage(store);
    return format;
}

static bool migrate(struct store *store) {
    if (!database_begin(store))
        return false;
    int format = read_format(store); /* another process may have been first */
    bool is_whole = format >= 0;
    for (; is_whole && format < current_format; format++)
        is_whole = database_run(store, migrations[format]) &&
                   database_run(store, phrase_format("PRAGMA user_version = %d", format + 1).text);
    /* The tables are not what the format's number says. */
    store->is_damaged |= !is_whole && sqlite3_errcode(store->database) == SQLITE_ERROR;
    return database_end(store, is_whole);
}

bool database_upgrade(struct store *store) {
    int format = read_format(store);
    if (format > current_format)
        store->trouble = phrase_format("the store %.250s is of format %d, from a newer gputune; upgrade%s",
                                       store->path.text, format, store->is_copy ? "" : ", or set GPUTUNE_DIR");
    return format >= 0 && format <= current_format &&
           (format == current_format || (store->is_writable ? migrate(store) : format > 0));
}

/* SQLite would make it readable by all. Closing a file drops the process's locks on it, but a new one has none. */
static void create_private(const char *path) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0)
        close(file);
}

/* The default rollback journal is kept: a write-ahead log is unsafe on network storage. Even a reader asks to write,
 * because it must roll back what a killed writer left; where it may not, SQLite opens the file for reading. */
static bool connect_to_file(struct store *store, bool may_write) {
    if (may_write && *store->path.text == '/')
        create_private(store->path.text);
    if (!database_check(store, sqlite3_open_v2(store->path.text, &store->database, SQLITE_OPEN_READWRITE, NULL)))
        return false;
    sqlite3_busy_handler(store->database, database_wait, store);
    store->is_writable = may_write && !sqlite3_db_readonly(store->database, "main");
    if (!database_upgrade(store))
        return false;
    store->opening_bytes = database_used_bytes(store);
    return !store->is_damaged;
}

/* Of the processes that find one file damaged, one at a time may check its name and change it. They lock its first
 * byte, which SQLite never does. Returns the lock's descriptor, or -1. */
static int lock_for_renaming(const struct store *store) {
    struct flock first_byte = {.l_type = F_WRLCK, .l_len = 1};
    int file = open(store->path.text, O_RDWR | O_CLOEXEC);
    for (double until_s = clock_now_s() + renaming_wait_s; file >= 0 && clock_now_s() < until_s; usleep(1000))
        if (fcntl(file, F_OFD_SETLK, &first_byte) == 0)
            return file;
    if (file >= 0)
        close(file);
    return -1;
}

/* Another process may have been first, and the name is then that of its new store. A journal left behind would be
 * rolled back into the new one. */
static void set_aside(struct store *store) {
    struct path aside = path_format("%s.damaged-%.0f-%d", store->path.text, 1e6 * clock_date_s(), getpid());
    int lock = lock_for_renaming(store);
    if (lock >= 0 && !database_has_moved(store)) {
        (void)rename(path_format("%s-journal", store->path.text).text, path_format("%s-journal", aside.text).text);
        if (rename(store->path.text, aside.text) == 0)
            store->trouble = phrase_format("the store was damaged, and is set aside as %.300s", aside.text);
    }
    if (lock >= 0)
        close(lock);
    sqlite3_close(store->database);
    store->database = NULL;
    store->is_damaged = false;
}

static bool open_file(struct store *store, bool may_write) {
    if (connect_to_file(store, may_write))
        return true;
    if (!store->is_damaged || !may_write)
        return false;
    set_aside(store);
    return connect_to_file(store, may_write);
}

struct store *store_open(const char *folder, bool may_write, struct phrase *trouble) {
    struct store *store = calloc(1, sizeof *store);
    *trouble = phrase_format("%s", store ? "" : "the host is out of memory");
    if (!store)
        return NULL;
    store->path = folder ? path_absolute(path_format("%s/store.sqlite", folder).text) : path_format(":memory:");
    if (folder && may_write && (!folder_make(folder) || access(folder, W_OK) != 0)) {
        store->trouble = phrase_format("cannot write to %.300s: %s; set GPUTUNE_DIR", folder, strerror(errno));
        may_write = false;
    }
    struct hush hush = hush_begin(); /* even reading may first roll back */
    bool is_open = (may_write || access(store->path.text, F_OK) == 0) && open_file(store, may_write);
    hush_end(&hush);
    *trouble = store_take_trouble(store);
    if (!is_open)
        store_close(store);
    return is_open ? store : NULL;
}

void store_close(struct store *store) {
    if (!store)
        return;
    /* Damage found only in use: the next opening starts afresh. */
    if (store->is_damaged && store->is_writable && !store->is_copy)
        set_aside(store);
    sqlite3_close(store->database);
    free(store);
}

bool store_verify(struct store *store) {
    sqlite3_stmt *row = database_query(store, "PRAGMA quick_check(1)", "");
    bool has_row = database_next_row(store, row), is_sound = has_row && strcmp(column_text(row, 0), "ok") == 0;
    if (has_row && !is_sound)
        database_note_damage(store);
    sqlite3_finalize(row);
    return is_sound;
}
