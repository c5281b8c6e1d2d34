/* What is known of one site at one shape: each variant's result, the decision, and what reaching it cost. */
#pragma once
#include "core/index.h"
#include "core/list.h"
#include "core/resources.h"
#include "core/situation.h"
#include "core/space.h"
#include "core/traits.h"

enum status {
    STATUS_OK,
    STATUS_WRONG,
    STATUS_CRASHED,
    STATUS_TIMEOUT,
    STATUS_INFEASIBLE,
    STATUS_COMPILE_ERROR,
    STATUS_DUPLICATE,
    STATUS_SKIPPED,
    STATUS_COUNT,
};

enum decision { DECISION_ORIGINAL, DECISION_CACHED, DECISION_TUNED, DECISION_PREDICTED };

struct result {
    size_t point;
    enum status status;
    double time_us;                             /* zero if never measured */
    json_t *detail;                             /* a string, or null */
    json_t *counters;                           /* an object, or null */
    uint64_t signature;                         /* of the launch that was tested; zero if none was */
    bool is_original;                           /* the same launch as the program's own, and so not tried by itself */
    bool was_launched, was_put_off, is_unsaved; /* in this run */
    double tried_at_s;                          /* likewise, since the epoch; or zero */
    struct traits traits;                       /* of a variant that was tried in this run */
};

/* What a model expected of a point before it was tried. */
struct foresight {
    size_t point;
    double time_us, lowest_us, highest_us; /* zero unless the site's own model had a say */
    double occupancy;                      /* zero unless the model of blocks had */
};

struct effort {
    size_t trials, compiles, reference_runs, comparisons, bytes;
};

struct record {
    const char *name, *file, *device;
    unsigned line;
    const struct gputune_line *excerpt; /* may be null */
    struct capacity capacity;
    struct phrase shape;
    struct space space;
    struct situation situation; /* only once trials have been needed */
    struct phrase kind;         /* the template's instance and the keys, which no model reaches across */
    struct foresight foresight;
    struct phrase doubt; /* why that did not spare the search */

    struct result original;
    LIST(struct result) results; /* in the order tried */
    struct index by_point;

    enum decision decision;
    size_t winner;
    struct phrase reason, counters_note;
    struct phrase search_note; /* why the search ended before the space did */
    const char *metric;        /* that was minimized; null for time */
    bool is_complete;
    bool was_predicted; /* in this run or an earlier one, so that no search stands behind the winner */
    bool is_built_in;   /* the decision came from a file that gtpp was given */
    struct effort spent, saved;
    double tuning_s;
    double began_at_s; /* since the epoch, of the attempt that made this record; or zero */
};

/* Whether trials of this run have made the decision. */
bool record_is_newly_decided(const struct record *record);

const char *status_name(enum status status);
/* STATUS_SKIPPED for a name that this version does not know. */
enum status status_named(const char *name);
/* Whether the variant ran, and was wrong, crashed or hung. */
bool status_is_failure(enum status status);

void result_set(struct result *result, enum status status, const char *detail);

/* A record of the original alone; the caller names the site. */
struct record record_create(struct space space);
void record_destroy(struct record *record);
struct result *record_find(const struct record *record, size_t point);
/* Of the points that passed; the original if none was measured to be faster. */
size_t record_fastest(const struct record *record);
/* The point's result, new if need be; null for lack of memory. Other results may move. */
struct result *record_add(struct record *record, size_t point);
