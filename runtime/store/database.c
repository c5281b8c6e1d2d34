#include "store/database.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BUSY_WAIT_MS = 3000 };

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
};
static const int current_format = COUNT_OF(migrations);

static bool check(struct store *store, int code) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    store->is_damaged |= code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    store->trouble = phrase_format("the store %.300s failed: %s", store->path.text, sqlite3_errstr(code));
    return false;
}

static int bind_values(sqlite3_stmt *statement, const char *types, va_list values) {
    int code = SQLITE_OK;
    for (int position = 1; code == SQLITE_OK && *types; position++, types++) {
        if (*types == 'k') {
            struct digest key = va_arg(values, struct digest);
            code = sqlite3_bind_blob(statement, position, &key, sizeof key, SQLITE_TRANSIENT);
        } else if (*types == 't') {
            code = sqlite3_bind_text(statement, position, va_arg(values, const char *), -1, SQLITE_TRANSIENT);
        } else if (*types == 'i') {
            code = sqlite3_bind_int64(statement, position, va_arg(values, int64_t));
        } else {
            code = sqlite3_bind_double(statement, position, va_arg(values, double));
        }
    }
    return code;
}

sqlite3_stmt *database_query(struct store *store, const char *sql, const char *types, ...) {
    sqlite3_stmt *statement = NULL;
    if (!store || !check(store, sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL)))
        return NULL;
    va_list values;
    va_start(values, types);
    bool is_bound = check(store, bind_values(statement, types, values));
    va_end(values);
    if (!is_bound)
        sqlite3_finalize(statement);
    return is_bound ? statement : NULL;
}

bool database_next_row(struct store *store, sqlite3_stmt *statement) {
    int code = statement ? sqlite3_step(statement) : SQLITE_DONE;
    return check(store, code) && code == SQLITE_ROW;
}

bool database_finish(struct store *store, sqlite3_stmt *statement) {
    bool is_done = statement && check(store, sqlite3_step(statement));
    sqlite3_finalize(statement);
    return is_done;
}

bool database_run(struct store *store, const char *sql) {
    return check(store, sqlite3_exec(store->database, sql, NULL, NULL, NULL));
}

bool database_begin(struct store *store) {
    return store_is_writable(store) && database_run(store, "BEGIN IMMEDIATE");
}

bool database_end(struct store *store, bool is_whole) {
    if (is_whole && database_run(store, "COMMIT"))
        return true;
    (void)sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

const char *column_text(sqlite3_stmt *statement, int column) {
    const unsigned char *text = sqlite3_column_text(statement, column);
    return text ? (const char *)text : "";
}

const char *column_named(sqlite3_stmt *statement, const char *name) {
    for (int column = 0; column < sqlite3_column_count(statement); column++)
        if (strcmp(sqlite3_column_name(statement, column) ?: "", name) == 0)
            return column_text(statement, column);
    return "";
}

/* Below zero on failure. */
static int read_format(struct store *store) {
    sqlite3_stmt *statement = database_query(store, "SELECT user_version FROM pragma_user_version", "");
    int format = database_next_row(store, statement) ? sqlite3_column_int(statement, 0) : -1;
    sqlite3_finalize(statement);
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
    return database_end(store, is_whole);
}

/* The default rollback journal is kept: a write-ahead log is unsafe on network storage. */
static bool connect_to_file(struct store *store, bool may_write) {
    int flags = may_write ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    if (!check(store, sqlite3_open_v2(store->path.text, &store->database, flags, NULL)))
        return false;
    sqlite3_busy_timeout(store->database, BUSY_WAIT_MS);
    store->is_writable = !sqlite3_db_readonly(store->database, "main");
    int format = read_format(store);
    if (format > current_format)
        store->trouble =
            phrase_format("the store %.250s is of format %d, from a newer gputune; upgrade, or set GPUTUNE_DIR",
                          store->path.text, format);
    if (format < 0 || format > current_format)
        return false;
    return format == current_format || (store->is_writable ? migrate(store) : format > 0);
}

static void set_aside(struct store *store) {
    struct path aside = path_format("%s.damaged-%lld-%d", store->path.text, (long long)time(NULL), getpid());
    sqlite3_close(store->database);
    store->database = NULL;
    store->is_damaged = false;
    if (rename(store->path.text, aside.text) == 0)
        store->trouble = phrase_format("the store was damaged, and is set aside as %.300s", aside.text);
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
    store->path = folder ? path_format("%s/store.sqlite", folder) : path_format(":memory:");
    if (folder && may_write && (!folder_make(folder) || access(folder, W_OK) != 0)) {
        store->trouble = phrase_format("cannot write to %.300s: %s; set GPUTUNE_DIR", folder, strerror(errno));
        may_write = false;
    }
    bool is_open = (may_write || access(store->path.text, F_OK) == 0) && open_file(store, may_write);
    *trouble = store_take_trouble(store);
    if (!is_open)
        store_close(store);
    return is_open ? store : NULL;
}

void store_close(struct store *store) {
    if (!store)
        return;
    /* Damage found only in use: the next opening starts afresh. */
    if (store->is_damaged && store->is_writable)
        set_aside(store);
    sqlite3_close(store->database);
    free(store);
}

bool store_is_writable(const struct store *store) {
    return store && store->is_writable;
}

struct phrase store_take_trouble(struct store *store) {
    struct phrase trouble = {""};
    if (store) {
        trouble = store->trouble;
        *store->trouble.text = 0;
    }
    return trouble;
}
