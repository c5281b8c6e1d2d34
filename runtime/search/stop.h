/* When more trials are unlikely to pay. */
#pragma once
#include "core/phrase.h"
#include "search/history.h"

/* So few points cost little to try in full. */
enum { LARGEST_SMALL_SPACE = 64 };

/* `allowed` is how many points the space allows. */
bool stop_is_due(const struct history *history, size_t allowed, struct phrase *reason);
