#include "team/roster.h"

#include <math.h>
#include <stdlib.h>

/* Before any answer, a rank may be starting its worker and compiling. */
static const double first_patience_s = 20, least_patience_s = 0.2, patience_factor = 3;

static bool is_better(const struct post *post, const struct post *other) {
    return post->is_late != other->is_late ? other->is_late : post->load * other->room < other->load * post->room;
}

bool roster_choose(const struct roster *roster, size_t *post) {
    const struct post *best = NULL;
    for (const struct post *each = roster->posts; each < roster->posts + roster->post_count; each++)
        if (!each->has_left && (!best || is_better(each, best)))
            best = each;
    *post = best ? best - roster->posts : 0;
    return best;
}

static size_t *find_pending(const struct roster *roster, size_t point) {
    LIST_EACH (each, roster->pending)
        if (*each == point)
            return each;
    return NULL;
}

bool roster_is_pending(const struct roster *roster, size_t point) {
    return find_pending(roster, point);
}

bool roster_assign(struct roster *roster, size_t point, size_t post, double now_s) {
    size_t *pending = find_pending(roster, point) ?: LIST_ADD(roster->pending);
    struct assignment *assignment = pending ? LIST_ADD(roster->assignments) : NULL;
    if (!assignment)
        return false;
    *pending = point;
    *assignment = (struct assignment){point, post, now_s, false};
    roster->posts[post].load++;
    return true;
}

bool roster_answer(struct roster *roster, size_t point, size_t post, double now_s) {
    size_t *pending = find_pending(roster, point);
    struct assignment *own = NULL;
    LIST_EACH (assignment, roster->assignments) {
        assignment->is_superseded |= assignment->point == point;
        if (assignment->point == point && assignment->post == post)
            own = assignment;
    }
    if (!own)
        return false;
    if (pending) {
        *pending = roster->pending.items[--roster->pending.count];
        roster->answers++;
        roster->answering_s += now_s - own->since_s;
    }
    *own = roster->assignments.items[--roster->assignments.count];
    roster->posts[post].load--;
    roster->posts[post].is_late = false;
    return pending;
}

void roster_leave(struct roster *roster, size_t post) {
    roster->posts[post].has_left = true;
}

static bool has_point(const struct roster *roster, size_t post, size_t point) {
    LIST_EACH (assignment, roster->assignments)
        if (assignment->post == post && assignment->point == point)
            return true;
    return false;
}

static bool is_overdue(const struct roster *roster, const struct assignment *assignment, double now_s) {
    double patience_s = roster->answers
                            ? fmax(least_patience_s, patience_factor * roster->answering_s / roster->answers)
                            : first_patience_s;
    return !assignment->is_superseded &&
           (roster->posts[assignment->post].has_left || now_s - assignment->since_s > patience_s);
}

/* Only a post with room takes one, so the search's own points come first. */
bool roster_take_overdue(struct roster *roster, double now_s, size_t *point, size_t *post) {
    LIST_EACH (assignment, roster->assignments)
        roster->posts[assignment->post].is_late |= is_overdue(roster, assignment, now_s);
    if (!roster_choose(roster, post) || roster->posts[*post].is_late ||
        roster->posts[*post].load >= roster->posts[*post].room)
        return false;
    LIST_EACH (assignment, roster->assignments) {
        if (is_overdue(roster, assignment, now_s) && !has_point(roster, *post, assignment->point)) {
            assignment->is_superseded = true;
            *point = assignment->point;
            return true;
        }
    }
    return false;
}

void roster_destroy(struct roster *roster) {
    free(roster->posts);
    free(roster->assignments.items);
    free(roster->pending.items);
}
