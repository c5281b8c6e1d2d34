/* The first round, with a crew to compile and try the points. */
#include "tuner/report.h"
#include "tuner/screening_state.h"

/* Returns whether one came. */
static bool take_report(struct screening *screening, double timeout_s) {
    struct assessment assessment;
    json_t *report = screening->crew->operations->collect(screening->crew, timeout_s, &screening->runner->obstacle);
    bool has_come = report && report_adopt(screening->progress, report, &assessment);
    if (has_come)
        steering_tell(&screening->steering, report_point(report), &assessment);
    json_decref(report);
    screening->has_news |= has_come;
    return has_come;
}

/* Everyone has new work before the store is written, and one writing serves all the reports that have come. */
static bool share_search(struct screening *screening) {
    struct progress *progress = screening->progress;
    const struct tuning *tuning = progress->tuning;
    bool has_unsaved = false;
    while (!screening->runner->obstacle.kind) {
        if (!progress->was_cut_short && screening->crew->operations->has_room(screening->crew) &&
            screening_wants_more(screening)) {
            screening_propose(screening);
            continue;
        }
        if (has_unsaved)
            store_save_results(tuning->store, &tuning->keys, tuning->record);
        if (!screening->crew->pending && (progress->was_cut_short || !screening_wants_more(screening)))
            return true;
        if (screening->has_news && screening_is_past_deadline(screening)) {
            progress->was_cut_short = true;
            return true;
        }
        has_unsaved = take_report(screening, idle_wait_s);
        while (has_unsaved && take_report(screening, 0))
            continue;
    }
    store_save_results(tuning->store, &tuning->keys, tuning->record);
    return false;
}

bool screening_share(struct screening *screening) {
    screening->crew->operations->set_room(screening->crew, screening->has_model);
    bool is_whole = screening_consider_favourites(screening) && share_search(screening);
    screening->crew->operations->dismiss(screening->crew);
    return is_whole;
}
