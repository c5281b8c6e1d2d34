/* The journal of trials that began inside a program and were not seen to end. */
#include "store/database.h"

unsigned store_add_strike(struct store *store, struct digest trial) {
    if (!store_is_writable(store))
        return 0;
    sqlite3_stmt *row = database_query(store, "SELECT strikes FROM journal WHERE key = ?", "k", trial);
    unsigned strikes = database_next_row(store, row) ? sqlite3_column_int(row, 0) : 0;
    sqlite3_finalize(row);
    database_finish(store, database_query(store, "INSERT OR REPLACE INTO journal VALUES (?, ?)", "ki", trial,
                                          (int64_t)strikes + 1));
    return strikes;
}

void store_clear_strikes(struct store *store, struct digest trial) {
    if (store_is_writable(store))
        database_finish(store, database_query(store, "DELETE FROM journal WHERE key = ?", "k", trial));
}
