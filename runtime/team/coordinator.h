/* One search, shared among the ranks of a group. */
#pragma once
#include "log/log.h"
#include "team/team.h"

/* Decides as tuner_decide does. Returns for json_decref what the log is to say of the ranks, or null for a rank that is
 * alone; and adds a note for each that gives up. */
json_t *coordinator_decide(const struct team *team, size_t job, const struct subject *subject, struct log *log);
