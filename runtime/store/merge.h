/* Joining stores. Of two rows with one key the higher stays, by an order that looks at those two rows alone. That is
 * what makes the outcome independent of order and repetition. */
#pragma once
#include "store/store.h"

enum store_table {
    TABLE_RESULTS,
    TABLE_DECISIONS,
    TABLE_LESSONS,
    TABLE_VERDICTS,
    TABLE_REFERENCES,
    TABLE_JOURNAL,
    TABLE_USES,
    TABLE_REFERENCE_USES,
    TABLE_COUNT,
};

struct merge_tally {
    double added[TABLE_COUNT], replaced[TABLE_COUNT];
    double failed_winners; /* decisions of the joined store whose winner somebody saw fail */
};

/* A checked copy of a store's file, in the current format, that vanishes when it is closed. The file is only read.
 * Null with trouble. */
struct store *store_open_copy(const char *path, struct phrase *trouble);
/* Whether it has each table and column that a merge reads. False with trouble. */
bool store_is_mergeable(struct store *store);
/* All or nothing. False with trouble in the target. */
bool store_merge(struct store *target, struct store *source, struct merge_tally *tally);
