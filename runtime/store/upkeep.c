/* Taking out of the store what has long not been used, to hold its size or because the user asks. */
#include "store/database.h"

#include <math.h>

/* Trimming reads whole tables, so it is done once in this many steps of growth, and leaves room for some more. */
static const double steps = 16, kept_share = 0.75;
/* What a reference's rows take beside its bytes. */
#define REFERENCE_BYTES "(size + 256)"

static double ask(struct store *store, const char *sql, double value) {
    return database_number(store, database_query(store, sql, "d", value));
}

static bool order(struct store *store, const char *sql, double value) {
    return database_finish(store, database_query(store, sql, "d", value));
}

static bool remove_orphans(struct store *store) {
    return database_run(store, "DELETE FROM reference_results WHERE key NOT IN (SELECT key FROM reference_uses);"
                               "DELETE FROM results WHERE context NOT IN (SELECT context FROM uses);"
                               "DELETE FROM lessons WHERE context NOT IN (SELECT context FROM uses);"
                               "DELETE FROM decisions WHERE context NOT IN (SELECT context FROM uses)");
}

static bool trim_references(struct store *store, double most_bytes) {
    return order(store,
                 "DELETE FROM reference_uses WHERE key IN (SELECT key FROM (SELECT key, sum" REFERENCE_BYTES
                 " OVER (ORDER BY rowid DESC) AS newer FROM reference_uses) WHERE newer > ?)",
                 most_bytes);
}

/* Verdicts have no dates, and only spare a comparison, so any of them will do. */
static bool trim_results(struct store *store, double share) {
    return order(store,
                 "DELETE FROM uses WHERE rowid IN (SELECT rowid FROM uses ORDER BY used_at, rowid "
                 "LIMIT (SELECT CAST(count(*) * ? AS INTEGER) FROM uses))",
                 share) &&
           order(store, "DELETE FROM verdicts WHERE (random() & 1023) < 1024 * ?", share);
}

void store_keep_within(struct store *store, double reference_bytes, double result_bytes) {
    if (!store_is_writable(store) || !sqlite3_total_changes(store->database))
        return;
    double step = result_bytes / steps, used = database_used_bytes(store);
    if (floor(used / step) <= floor(store->opening_bytes / step) || used <= fmin(reference_bytes, result_bytes) ||
        !database_begin(store))
        return;
    double rest =
        used - database_number(store, database_query(store, "SELECT total" REFERENCE_BYTES " FROM reference_uses", ""));
    database_end(store, trim_references(store, reference_bytes) &&
                            (rest <= result_bytes || trim_results(store, 1 - kept_share * result_bytes / rest)) &&
                            remove_orphans(store));
}

/* A store of an older format is read as it is, and has the dates of its decisions alone. */
struct store_tally store_count(struct store *store, double date_s) {
    if (!store)
        return (struct store_tally){0};
    bool has_uses = ask(store, "SELECT count(*) > ? FROM sqlite_master WHERE name = 'uses'", 0) != 0;
    const char *contexts = has_uses ? "SELECT context FROM uses WHERE used_at < ?"
                                    : "SELECT DISTINCT context FROM decisions WHERE decided_at < ?";
    return (struct store_tally){
        ask(store, phrase_format("SELECT count(*) FROM (%s)", contexts).text, date_s),
        ask(store, phrase_format("SELECT count(*) FROM results WHERE config != '' AND context IN (%s)", contexts).text,
            date_s),
        ask(store, "SELECT count(*) FROM reference_uses WHERE used_at < ?", date_s), database_used_bytes(store)};
}

bool store_remove(struct store *store, double date_s) {
    return database_begin(store) &&
           database_end(store, order(store, "DELETE FROM uses WHERE used_at < ?", date_s) &&
                                   order(store, "DELETE FROM reference_uses WHERE used_at < ?", date_s) &&
                                   remove_orphans(store) &&
                                   database_run(store, "DELETE FROM verdicts WHERE NOT EXISTS (SELECT * FROM uses);"
                                                       "DELETE FROM journal WHERE NOT EXISTS (SELECT * FROM uses)")) &&
           database_run(store, "VACUUM");
}
