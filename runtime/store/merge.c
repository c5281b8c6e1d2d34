#include "store/merge.h"

#include "store/database.h"

#define SAME(column) #column " = theirs." #column

/* Each rank ends with the remaining columns, so that only equal rows tie. */
static const struct table {
    const char *name, *same_key, *rank;
    const char *age; /* for a table whose readers take the last row for the latest */
} tables[TABLE_COUNT] = {
    /* After a failure comes a pass, so that nothing but a failure takes a decision's winner away. */
    [TABLE_RESULTS] = {"results", SAME(context) " AND " SAME(config),
                       "CASE status WHEN 'wrong' THEN 7 WHEN 'crashed' THEN 6 WHEN 'timeout' THEN 5 WHEN 'ok' THEN 4 "
                       "WHEN 'duplicate' THEN 3 WHEN 'infeasible' THEN 2 WHEN 'compile_error' THEN 1 ELSE 0 END, "
                       "signature != 0, time_us > 0, counters IS NOT NULL, -time_us, signature, is_original, status, "
                       "quote(detail), quote(counters), quote(traits)",
                       NULL},
    [TABLE_DECISIONS] = {"decisions", SAME(context) " AND " SAME(space),
                         "is_complete, NOT was_predicted, reason = '', search_note = '', decided_at, winner, family, "
                         "site, device, shape, reason, counters_note, search_note",
                         "decided_at, context, space"},
    [TABLE_LESSONS] = {"lessons", SAME(context), "is_complete, length(params), params, situation, kin, site, kind",
                       "(SELECT max(decided_at) FROM main.decisions WHERE context = lessons.context), context"},
    /* A match is the empty text, and so the lowest. */
    [TABLE_VERDICTS] = {"verdicts", SAME(key), "difference", NULL},
    [TABLE_REFERENCES] = {"reference_results", SAME(key), "length(bytes), bytes", NULL},
    [TABLE_JOURNAL] = {"journal", SAME(key), "strikes", NULL},
    [TABLE_USES] = {"uses", SAME(context), "used_at", NULL},
    [TABLE_REFERENCE_USES] = {"reference_uses", SAME(key), "size, used_at", "used_at, key"},
};

/* Frees the text, which is null for lack of memory. */
static bool run_and_free(struct store *store, char *sql) {
    bool is_done = sql ? database_run(store, sql) : database_check(store, SQLITE_NOMEM);
    sqlite3_free(sql);
    return is_done;
}

static double count_rows(struct store *store, const struct table *table) {
    return database_number(store,
                           database_query(store, phrase_format("SELECT count(*) FROM main.%s", table->name).text, ""));
}

static bool take_higher_rows(struct store *store, const struct table *table) {
    return run_and_free(store, sqlite3_mprintf("INSERT OR REPLACE INTO main.%s SELECT * FROM source.%s AS theirs "
                                               "WHERE NOT EXISTS (SELECT * FROM main.%s WHERE %s AND "
                                               "(%s) >= (SELECT %s FROM source.%s WHERE %s))",
                                               table->name, table->name, table->name, table->same_key, table->rank,
                                               table->rank, table->name, table->same_key));
}

/* Replacing keeps the rows' numbers growing, which is how a running program notices a newer decision. */
static bool sort_by_age(struct store *store, const struct table *table) {
    return run_and_free(store, sqlite3_mprintf("CREATE TEMP TABLE sorted AS SELECT * FROM main.%s ORDER BY %s;"
                                               "INSERT OR REPLACE INTO main.%s SELECT * FROM sorted ORDER BY rowid;"
                                               "DROP TABLE sorted",
                                               table->name, table->age, table->name));
}

static bool join_tables(struct store *store, struct merge_tally *tally) {
    for (enum store_table index = 0; index < TABLE_COUNT; index++) {
        const struct table *table = &tables[index];
        double earlier = count_rows(store, table);
        if (!take_higher_rows(store, table))
            return false;
        double taken = sqlite3_changes(store->database);
        tally->added[index] = count_rows(store, table) - earlier;
        tally->replaced[index] = taken - tally->added[index];
        if (table->age && !sort_by_age(store, table))
            return false;
    }
    tally->failed_winners = database_number(
        store, database_query(store,
                              "SELECT count(*) FROM main.decisions JOIN main.results USING (context) "
                              "WHERE config = winner AND winner != '' AND status IN ('wrong', 'crashed', 'timeout')",
                              ""));
    return true;
}

bool store_is_mergeable(struct store *store) {
    for (const struct table *table = tables; table < tables + TABLE_COUNT; table++) {
        if (run_and_free(store, sqlite3_mprintf("SELECT %s FROM %s AS theirs WHERE %s LIMIT 0", table->rank,
                                                table->name, table->same_key)))
            continue;
        if (sqlite3_errcode(store->database) == SQLITE_ERROR)
            database_note_damage(store);
        return false;
    }
    return true;
}

bool store_merge(struct store *target, struct store *source, struct merge_tally *tally) {
    if (!database_run(target, "ATTACH '' AS source"))
        return false;
    bool is_merged = database_check(target, database_copy(target->database, "source", source->database)) &&
                     database_begin(target) && database_end(target, join_tables(target, tally));
    return database_run(target, "DETACH source") && is_merged;
}
