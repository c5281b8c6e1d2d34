#include "store/decisions.h"

#include "store/database.h"

size_t store_each_decision(struct store *store, void (*visit)(void *context, const struct final_decision *decision),
                           void *context) {
    sqlite3_stmt *rows = database_query(
        store,
        "SELECT site, device, shape, winner, decisions.context, family, space, signature, was_predicted, "
        "is_complete AND status = 'ok' FROM decisions LEFT JOIN results ON results.context = decisions.context "
        "AND config = winner WHERE reason = '' ORDER BY site, device, shape, decisions.context, space",
        "");
    size_t unfinished = 0;
    while (database_next_row(store, rows)) {
        if (sqlite3_column_int(rows, 9))
            visit(context, &(struct final_decision){column_text(rows, 0), column_text(rows, 1), column_text(rows, 2),
                                                    column_text(rows, 3), column_key(rows, 4), column_key(rows, 5),
                                                    column_key(rows, 6), sqlite3_column_int64(rows, 7),
                                                    sqlite3_column_int(rows, 8)});
        else
            unfinished++;
    }
    sqlite3_finalize(rows);
    return unfinished;
}
