/* Which member of a group has which point. A point that is overdue goes to another as well, and the first answer
 * counts, so nobody waits for a member that is slow or gone. It does no I/O and reads no clock. */
#pragma once
#include "core/list.h"
#include <stdbool.h>

struct post {
    size_t room, load;
    bool has_left;
    bool is_late; /* with some point, and has not answered since */
};

struct assignment {
    size_t point, post;
    double since_s;
    bool is_superseded; /* the point has been answered, or given to another */
};

struct roster {
    struct post *posts;
    size_t post_count;
    LIST(struct assignment) assignments;
    LIST(size_t) pending;
    double answers, answering_s;
};

/* The post that is least full, and not late unless all are. False if all have left. */
bool roster_choose(const struct roster *roster, size_t *post);
bool roster_is_pending(const struct roster *roster, size_t point);
/* False for lack of memory. */
bool roster_assign(struct roster *roster, size_t point, size_t post, double now_s);
/* Returns whether it is the point's first answer. */
bool roster_answer(struct roster *roster, size_t point, size_t post, double now_s);
void roster_leave(struct roster *roster, size_t post);
/* Finds a point to assign again, and a post for it. */
bool roster_take_overdue(struct roster *roster, double now_s, size_t *point, size_t *post);
void roster_destroy(struct roster *roster);
