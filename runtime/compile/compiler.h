/* Compiles variants on demand, in parallel batches, into the code cache. A variant that fails is told from the rest of
 * its batch, by the compiler's messages or else by halving the batch. */
#pragma once
#include "compile/workshop.h"
#include "core/obstacle.h"
#include "system/settings.h"

/* Starts nothing yet. Null for lack of memory. A function that returns false has set `obstacle`. */
struct compiler *compiler_create(const struct workshop *workshop, const char *builder_program,
                                 const struct settings *settings, struct obstacle *obstacle);
/* Stops what is still compiling. */
void compiler_destroy(struct compiler *compiler);

bool compiler_order(struct compiler *compiler, size_t point);
/* Starts what has been ordered as far as there are free cores, and waits at most this long for a batch to end. */
bool compiler_work(struct compiler *compiler, double timeout_s);
/* Whether the point has been ordered and is not finished. */
bool compiler_is_at(const struct compiler *compiler, size_t point);
/* These two accept a null compiler. Giving up, unlike an error, is not remembered in the cache. */
bool compiler_has_finished(const struct compiler *compiler, size_t point);
bool compiler_gave_up_on(const struct compiler *compiler, size_t point, struct phrase *cause);
/* How many variants it has finished. */
size_t compiler_count(const struct compiler *compiler);
