#include "store/database.h"

#include "system/clock.h"
#include "system/hush.h"
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_PAUSE_US = 20000 };
/* The first two are for a file that does not change meanwhile. */
static const double long_wait_s = 3, short_wait_s = 0.01, longest_wait_s = 30;

/* A process that is stopped while it holds the lock must cost this one a single long wait, not one for each statement.
 */
static atomic_bool has_waited_in_vain;

/* SQLite's locks have no queue, so among many writers one can lose many times while all is well. */
int database_wait(void *context, int attempts) {
    struct store *store = context;
    struct stat file = {0};
    double now_s = clock_now_s();
    (void)stat(store->path.text, &file);
    if (!attempts)
        store->wait.began_s = now_s;
    if (!attempts || memcmp(&file.st_mtim, &store->wait.last_change, sizeof file.st_mtim) != 0)
        store->wait.progress_s = now_s;
    store->wait.last_change = file.st_mtim;
    if (now_s - store->wait.progress_s > (has_waited_in_vain ? short_wait_s : long_wait_s) ||
        now_s - store->wait.began_s > longest_wait_s)
        return false;
    usleep(attempts < LONGEST_PAUSE_US / 1000 ? 1000 * (attempts + 1) : LONGEST_PAUSE_US);
    return true;
}

static const char damage_lead[] = "the store is damaged: ";

void database_note_damage(struct store *store) {
    store->is_damaged = true;
    store->trouble = phrase_format("%s%.300s", damage_lead, store->path.text);
}

bool store_trouble_is_damage(const struct phrase *trouble) {
    return strncmp(trouble->text, damage_lead, strlen(damage_lead)) == 0;
}

bool database_check(struct store *store, int code) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    if (code == SQLITE_BUSY)
        has_waited_in_vain = true;
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        database_note_damage(store);
    else
        store->trouble = phrase_format("the store %.300s failed: %s", store->path.text, sqlite3_errstr(code));
    return false;
}

bool database_has_moved(const struct store *store) {
    int has_moved = 0;
    return sqlite3_file_control(store->database, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved) == SQLITE_OK && has_moved;
}

/* A journal goes by its store's name, so reading a file that has been renamed would destroy its successor's. */
static bool is_usable(struct store *store) {
    if (!store || !database_has_moved(store))
        return store;
    store->trouble = phrase_format("the store %.300s was moved or removed while it was in use", store->path.text);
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
    if (!is_usable(store) || !database_check(store, sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL)))
        return NULL;
    va_list values;
    va_start(values, types);
    bool is_bound = database_check(store, bind_values(statement, types, values));
    va_end(values);
    if (!is_bound)
        sqlite3_finalize(statement);
    return is_bound ? statement : NULL;
}

/* Reading a text can fail for lack of memory, and an empty one would then pass for a match or for the original. */
static int read_texts(sqlite3_stmt *statement) {
    for (int column = 0; column < sqlite3_column_count(statement); column++)
        if (sqlite3_column_type(statement, column) == SQLITE_TEXT && !sqlite3_column_text(statement, column))
            return SQLITE_NOMEM;
    return SQLITE_ROW;
}

bool database_next_row(struct store *store, sqlite3_stmt *statement) {
    int code = statement ? sqlite3_step(statement) : SQLITE_DONE;
    code = code == SQLITE_ROW ? read_texts(statement) : code;
    return database_check(store, code) && code == SQLITE_ROW;
}

double database_number(struct store *store, sqlite3_stmt *statement) {
    double number = database_next_row(store, statement) ? sqlite3_column_double(statement, 0) : 0;
    sqlite3_finalize(statement);
    return number;
}

double database_used_bytes(struct store *store) {
    return (database_number(store, database_query(store, "PRAGMA page_count", "")) -
            database_number(store, database_query(store, "PRAGMA freelist_count", ""))) *
           database_number(store, database_query(store, "PRAGMA page_size", ""));
}

bool database_finish(struct store *store, sqlite3_stmt *statement) {
    struct hush hush = hush_begin();
    bool is_done = statement && database_check(store, sqlite3_step(statement));
    sqlite3_finalize(statement);
    hush_end(&hush);
    return is_done;
}

static int execute(const struct store *store, const char *sql) {
    struct hush hush = hush_begin();
    int code = sqlite3_exec(store->database, sql, NULL, NULL, NULL);
    hush_end(&hush);
    return code;
}

bool database_run(struct store *store, const char *sql) {
    return is_usable(store) && database_check(store, execute(store, sql));
}

bool database_begin(struct store *store) {
    return store_is_writable(store) && database_run(store, "BEGIN IMMEDIATE");
}

bool database_end(struct store *store, bool is_whole) {
    if (is_whole && database_run(store, "COMMIT")) {
        has_waited_in_vain = false;
        return true;
    }
    (void)execute(store, "ROLLBACK");
    return false;
}

int database_copy(sqlite3 *to, const char *schema, sqlite3 *from) {
    sqlite3_backup *backup = sqlite3_backup_init(to, schema, from, "main");
    if (!backup)
        return sqlite3_errcode(to);
    int code = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    return code == SQLITE_DONE ? SQLITE_OK : code;
}

const char *column_text(sqlite3_stmt *statement, int column) {
    const unsigned char *text = sqlite3_column_text(statement, column);
    return text ? (const char *)text : "";
}

struct digest column_key(sqlite3_stmt *row, int column) {
    struct digest key = {0};
    const void *bytes = sqlite3_column_blob(row, column);
    if (bytes && sqlite3_column_bytes(row, column) == sizeof key)
        memcpy(&key, bytes, sizeof key);
    return key;
}

const char *column_named(sqlite3_stmt *statement, const char *name) {
    for (int column = 0; column < sqlite3_column_count(statement); column++)
        if (strcmp(sqlite3_column_name(statement, column) ?: "", name) == 0)
            return column_text(statement, column);
    return "";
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
