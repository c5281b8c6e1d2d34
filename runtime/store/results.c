/* Variants' results and decisions in the store. */
#include "store/database.h"
#include "store/lessons.h"
#include "store/texts.h"

#include "system/clock.h"
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A week-long job starts many programs, and each would otherwise write only to say that it has read. */
static const int64_t use_resolution_s = 86400;
enum { RECENT_SHAPES = 256 };

static void load_results(struct store *store, const struct store_keys *keys, struct record *record) {
    sqlite3_stmt *rows = database_query(store,
                                        "SELECT config, status, time_us, detail, counters, signature, is_original FROM "
                                        "results WHERE context = ? ORDER BY rowid",
                                        "k", keys->context);
    while (database_next_row(store, rows)) {
        size_t point;
        struct result *result =
            point_of_text(&record->space, column_text(rows, 0), &point) ? record_add(record, point) : NULL;
        if (!result)
            continue;
        result_set(result, status_named(column_text(rows, 1)), column_text(rows, 3));
        result->time_us = sqlite3_column_double(rows, 2);
        json_decref(result->counters);
        result->counters = json_loads(column_text(rows, 4), 0, NULL);
        result->signature = sqlite3_column_int64(rows, 5);
        result->is_original = sqlite3_column_int(rows, 6);
        result->is_unsaved = result->was_put_off = false;
    }
    sqlite3_finalize(rows);
}

static bool has_recent_use(struct store *store, const struct store_keys *keys) {
    return database_number(store, database_query(store, "SELECT used_at > ? FROM uses WHERE context = ?", "ik",
                                                 time(NULL) - use_resolution_s, keys->context)) != 0;
}

static bool note_use(struct store *store, const struct store_keys *keys) {
    return has_recent_use(store, keys) ||
           database_finish(store, database_query(store, "INSERT OR REPLACE INTO uses VALUES (?, ?)", "ki",
                                                 keys->context, (int64_t)time(NULL)));
}

double store_newest_decision(struct store *store, struct digest context) {
    return database_number(store,
                           database_query(store, "SELECT max(rowid) FROM decisions WHERE context = ?", "k", context));
}

struct stored_decision store_load(struct store *store, const struct store_keys *keys, struct record *record) {
    struct stored_decision decision = {.winner = POINT_ORIGINAL};
    load_results(store, keys, record);
    sqlite3_stmt *row = database_query(
        store,
        "SELECT is_complete, space = ? AS is_of_this_space, winner, reason, counters_note, * FROM decisions "
        "WHERE context = ? ORDER BY is_of_this_space DESC, rowid DESC LIMIT 1",
        "kk", keys->space, keys->context);
    if (database_next_row(store, row)) {
        decision.is_complete = sqlite3_column_int(row, 0);
        decision.is_of_this_space = sqlite3_column_int(row, 1);
        decision.reason = phrase_format("%s", column_text(row, 3));
        decision.counters_note = phrase_format("%s", column_text(row, 4));
        decision.search_note = phrase_format("%s", column_named(row, "search_note"));
        decision.was_predicted = !strcmp(column_named(row, "was_predicted"), "1");
        size_t point;
        const struct result *winner =
            point_of_text(&record->space, column_text(row, 2), &point) ? record_find(record, point) : NULL;
        decision.has_winner = winner && winner->status == STATUS_OK;
        decision.winner = decision.has_winner ? point : POINT_ORIGINAL;
        /* A merge has brought word of its failure. The next best serves until there is a new final. */
        if (winner && point != POINT_ORIGINAL && status_is_failure(winner->status)) {
            decision.winner = record_fastest(record);
            decision.has_winner = decision.winner != POINT_ORIGINAL;
            decision.is_complete = false;
        }
    }
    sqlite3_finalize(row);
    if (decision.has_winner && store_is_writable(store))
        note_use(store, keys);
    return decision;
}

static bool save_result(struct store *store, const struct store_keys *keys, const struct space *space,
                        const struct result *result) {
    if (!result->is_unsaved)
        return true;
    char *config = text_of_point(space, result->point), *counters = json_dumps(result->counters, JSON_COMPACT);
    char *traits = result->traits.of[TRAIT_THREADS] ? text_of_json(traits_to_json(&result->traits)) : NULL;
    /* An update keeps the row's number, which is the order tried. */
    bool is_saved = database_finish(
        store,
        database_query(store,
                       "INSERT INTO results VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (context, config) "
                       "DO UPDATE SET "
                       "status = ?3, time_us = ?4, detail = ?5, counters = ?6, signature = ?7, is_original = ?8, "
                       "traits = coalesce(?9, traits)",
                       "kttdttiit", keys->context, config, status_name(result->status), result->time_us,
                       json_string_value(result->detail), counters, (int64_t)result->signature,
                       (int64_t)result->is_original, traits));
    free(traits);
    free(config);
    free(counters);
    return is_saved;
}

static bool insert_results(struct store *store, const struct store_keys *keys, const struct record *record) {
    bool is_whole = note_use(store, keys) && save_result(store, keys, &record->space, &record->original);
    LIST_EACH (result, record->results)
        is_whole = is_whole && save_result(store, keys, &record->space, result);
    return is_whole;
}

static void mark_saved(struct record *record) {
    record->original.is_unsaved = false;
    LIST_EACH (result, record->results)
        result->is_unsaved = false;
}

void store_save_results(struct store *store, const struct store_keys *keys, struct record *record) {
    if (database_begin(store) && database_end(store, insert_results(store, keys, record)))
        mark_saved(record);
}

/* SQLite would give the number of a forgotten decision out again, and waiting ranks would miss the new one. */
static bool renumber_decision(struct store *store) {
    return database_finish(
        store, database_query(store, "UPDATE decisions SET rowid = max(rowid, ?) WHERE rowid = last_insert_rowid()",
                              "i", (int64_t)(1e6 * clock_date_s())));
}

static bool insert_decision(struct store *store, const struct store_keys *keys, const struct record *record) {
    char *winner = text_of_point(&record->space, record->winner);
    bool is_saved = database_finish(
        store, database_query(store, "INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                              "kkkttttittiti", keys->context, keys->family, keys->space, record->name, record->device,
                              record->shape.text, winner, (int64_t)record->is_complete, record->reason.text,
                              record->counters_note.text, (int64_t)time(NULL), record->search_note.text,
                              (int64_t)record->was_predicted));
    free(winner);
    return is_saved && renumber_decision(store);
}

void store_save_decision(struct store *store, const struct store_keys *keys, struct record *record) {
    if (database_begin(store) &&
        database_end(store, insert_results(store, keys, record) && insert_decision(store, keys, record) &&
                                lesson_insert(store, keys, record)))
        mark_saved(record);
}

static bool delete_from(struct store *store, const char *table, struct digest context) {
    return database_finish(
        store, database_query(store, phrase_format("DELETE FROM %s WHERE context = ?", table).text, "k", context));
}

void store_forget(struct store *store, const struct store_keys *keys) {
    if (database_begin(store))
        database_end(store, delete_from(store, "results", keys->context) &&
                                delete_from(store, "decisions", keys->context) &&
                                delete_from(store, "lessons", keys->context));
}

size_t store_neighbours(struct store *store, const struct store_keys *keys, const struct space *space, size_t *points,
                        size_t most) {
    sqlite3_stmt *rows =
        database_query(store,
                       "SELECT winner FROM (SELECT winner, rowid AS place FROM decisions WHERE family = ? "
                       "ORDER BY rowid DESC LIMIT ?) WHERE winner != '' GROUP BY winner ORDER BY max(place) DESC",
                       "ki", keys->family, (int64_t)RECENT_SHAPES);
    size_t count = 0;
    while (count < most && database_next_row(store, rows))
        count += point_of_text(space, column_text(rows, 0), &points[count]);
    sqlite3_finalize(rows);
    return count;
}
