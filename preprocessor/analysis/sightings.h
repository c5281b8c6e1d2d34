/* The directives and launches of a unit, in their order, with what stands around each. */
#pragma once
#include "syntax/directive.h"

struct sighting {
    struct statement *statement;  /* a launch, or what a directive stands above */
    struct statement *first_line; /* of its directive; null without one */
    struct directive *directive;  /* null also if that is malformed */
    struct token *chevrons;       /* null unless it is a launch */
    struct statement *holder;     /* the whole statement, if this one is in a macro's argument */
};
typedef VECTOR(struct sighting) sighting_list;

sighting_list sightings_find(struct unit *unit, statement_list statements);
/* The launch's tokens within its statement, which in a macro's argument may hold more. Empty if it is malformed. */
struct span sighting_launch(struct arena *arena, const struct sighting *launch);

/* Makes the names in a directive's line mean what they do at `place`. */
void directive_line_rebase(struct token *line, const struct token *place);
/* The launch's own directive, if it has one, after a copy of the kernel's. Null after an error. */
struct directive *directive_inherit(struct unit *unit, const struct directive *of_kernel,
                                    const struct sighting *launch);
