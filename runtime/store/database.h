/* Running statements on the store's SQLite file. Only store/ includes this. */
#pragma once
#include "store/store.h"
#include <sqlite3.h>
#include <time.h>

struct store {
    sqlite3 *database;
    struct path path;
    bool is_writable, is_damaged;
    bool is_copy;         /* of the file at `path`, which is not to be touched */
    double opening_bytes; /* that were in use */
    struct phrase trouble;
    struct {
        double began_s, progress_s;
        struct timespec last_change;
    } wait;
};

/* False, with the store's trouble set, if SQLite's code is a failure. */
bool database_check(struct store *store, int code);
void database_note_damage(struct store *store);
/* SQLite's busy handler. */
int database_wait(void *store, int attempts);
bool database_has_moved(const struct store *store);
/* Brings it to the current format, if it may be written. False if it cannot be used. */
bool database_upgrade(struct store *store);
/* Replaces one of a connection's databases by the main one of another. Returns SQLite's code. */
int database_copy(sqlite3 *to, const char *schema, sqlite3 *from);
/* The file less its free pages. */
double database_used_bytes(struct store *store);

/* Binds one value for each letter of `types`: k a struct digest, t a string or null, i an int64_t, d a double.
 * Returns null on failure, which the next three functions accept. */
sqlite3_stmt *database_query(struct store *store, const char *sql, const char *types, ...);
bool database_next_row(struct store *store, sqlite3_stmt *statement);
/* The first value of the first row, or zero. Frees the statement. */
double database_number(struct store *store, sqlite3_stmt *statement);
/* Runs the statement to its end and frees it. */
bool database_finish(struct store *store, sqlite3_stmt *statement);
bool database_run(struct store *store, const char *sql);

bool database_begin(struct store *store);
/* Commits if `is_whole`, and otherwise undoes the transaction. */
bool database_end(struct store *store, bool is_whole);

const char *column_text(sqlite3_stmt *statement, int column);
/* Zero unless it is a key. */
struct digest column_key(sqlite3_stmt *row, int column);
/* For a column that an older format lacks. */
const char *column_named(sqlite3_stmt *statement, const char *name);
