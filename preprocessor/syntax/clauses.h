/* The table of clauses: which arguments each takes, and where in a directive they go. */
#pragma once
#include "syntax/directive.h"

/* One directive, while its clauses are added. */
struct clause_reader {
    struct unit *unit;
    struct directive *directive;
    unsigned seen_clauses;
    struct table seen_params;
};

struct clause {
    const char *name, *example, *purpose;
    size_t most_arguments; /* 0 for any number */
    bool may_repeat, takes_labels, takes_ranges;
    bool takes_words; /* and not expressions */
    bool is_for_tests;
    void (*read)(struct clause_reader *reader, struct token *name, argument_list arguments);
};

/* In the order of their names; null past the last. */
const struct clause *clause_at(size_t index);
/* Null if there is none of that name. */
const struct clause *clause_find(const struct token *name);
/* The name of the clause that this is, or is a misspelling of; or null. */
const char *clause_meant(const struct token *name);
void clause_report_unknown(const struct clause_reader *reader, const struct token *name);

/* Checks the arguments and adds them to the directive, or reports an error. */
void clause_read(struct clause_reader *reader, struct token *name, argument_list arguments);
