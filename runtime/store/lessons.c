#include "store/lessons.h"

#include "search/stop.h"
#include "store/database.h"
#include "store/texts.h"
#include <stdlib.h>

enum { MOST_RECALLED = 256, FASTEST_RESULTS = 128, SAMPLED_RESULTS = 256 };

bool lesson_insert(struct store *store, const struct store_keys *keys, const struct record *record) {
    if (record->decision != DECISION_TUNED || !*record->situation.hardware.name)
        return true;
    char *situation = text_of_json(situation_to_json(&record->situation));
    char *params = text_of_json(space_params(&record->space));
    /* The decision stands without a lesson. */
    bool is_saved =
        !situation || !params ||
        database_finish(store, database_query(store, "INSERT OR REPLACE INTO lessons VALUES (?, ?, ?, ?, ?, ?, ?)",
                                              "kktttti", keys->context, keys->kin, record->name, record->kind.text,
                                              situation, params, (int64_t)record->is_complete));
    free(situation);
    free(params);
    return is_saved;
}

/* A store of an older format that may not be written has no such table. */
static bool has_lessons(struct store *store) {
    return database_number(store,
                           database_query(store, "SELECT count(*) FROM sqlite_master WHERE name = 'lessons'", ""));
}

subject_list store_subjects(struct store *store) {
    subject_list subjects = {0};
    if (!has_lessons(store))
        return subjects;
    sqlite3_stmt *rows =
        database_query(store,
                       "SELECT kin, site, kind, params, (SELECT space FROM decisions WHERE context = lessons.context "
                       "ORDER BY rowid DESC), max(rowid) FROM lessons GROUP BY site, kind ORDER BY site, kind",
                       "");
    for (struct subject *subject; database_next_row(store, rows) && (subject = LIST_ADD(subjects));)
        *subject =
            (struct subject){column_key(rows, 0), column_key(rows, 4), phrase_format("%s", column_text(rows, 1)),
                             phrase_format("%s", column_text(rows, 2)), json_loads(column_text(rows, 3), 0, NULL)};
    sqlite3_finalize(rows);
    return subjects;
}

void subjects_destroy(subject_list *subjects) {
    LIST_EACH (subject, *subjects)
        json_decref(subject->params);
    free(subjects->items);
}

static lesson_list read_lessons(struct store *store, sqlite3_stmt *rows) {
    lesson_list lessons = {0};
    for (struct lesson *lesson; database_next_row(store, rows) && (lesson = LIST_ADD(lessons));) {
        json_t *situation = json_loads(column_text(rows, 1), 0, NULL);
        *lesson = (struct lesson){
            .context = column_key(rows, 0), .is_complete = sqlite3_column_int(rows, 2), .original = POINT_ORIGINAL};
        lessons.count -= !situation_from_json(situation, &lesson->situation);
        json_decref(situation);
    }
    sqlite3_finalize(rows);
    return lessons;
}

lesson_list store_lessons(struct store *store, struct digest kin, const struct space *space, struct digest space_key) {
    return read_lessons(
        store,
        database_query(
            store,
            "SELECT context, situation, is_complete AND (? OR EXISTS (SELECT * FROM decisions WHERE context = "
            "lessons.context AND space = ? AND is_complete)) FROM lessons WHERE kin = ? ORDER BY rowid DESC LIMIT ?",
            "ikki", (int64_t)(space_size(space) <= LARGEST_SMALL_SPACE), space_key, kin, (int64_t)MOST_RECALLED));
}

lesson_list store_devices(struct store *store) {
    if (!has_lessons(store))
        return (lesson_list){0};
    return read_lessons(store,
                        database_query(store,
                                       "SELECT context, situation, is_complete, max(rowid) AS place FROM lessons "
                                       "GROUP BY json_extract(situation, '$.hardware') ORDER BY place DESC",
                                       ""));
}

/* The points that are the original come first, then the original, which has their time. */
bool store_fill_lesson(struct store *store, const struct space *space, struct lesson *lesson) {
    sqlite3_stmt *rows = database_query(
        store,
        "SELECT config, status, time_us, traits, is_original FROM (SELECT rowid AS row, count(*) OVER () AS total, "
        "row_number() OVER (ORDER BY is_original DESC, config != '', status != 'ok', time_us) AS place FROM results "
        "WHERE context = ? AND status NOT IN ('infeasible', 'skipped')) JOIN results ON results.rowid = row "
        "WHERE place <= ? OR place % (1 + total / ?) = 0 ORDER BY place",
        "kii", lesson->context, (int64_t)FASTEST_RESULTS, (int64_t)SAMPLED_RESULTS);
    bool has_memory = true;
    while (has_memory && database_next_row(store, rows)) {
        struct sample sample = {.status = status_named(column_text(rows, 1)),
                                .time_us = sqlite3_column_double(rows, 2)};
        bool is_original = sqlite3_column_int(rows, 4);
        if (!point_of_text(space, column_text(rows, 0), &sample.point))
            continue;
        if (is_original && lesson->original == POINT_ORIGINAL) {
            lesson->original = sample.point;
            continue;
        }
        json_t *traits = json_loads(column_text(rows, 3), 0, NULL);
        sample.traits = traits_from_json(traits);
        sample.status = is_original ? STATUS_DUPLICATE : sample.status;
        sample.point = sample.point == POINT_ORIGINAL ? lesson->original : sample.point;
        has_memory = lesson_add(lesson, sample);
        json_decref(traits);
    }
    sqlite3_finalize(rows);
    return has_memory;
}
