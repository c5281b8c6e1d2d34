/* Whether the program has asked that no trial begin. Pauses nest, and hold for all threads. */
#pragma once
#include <stdbool.h>

void pause_begin(void);
/* One too many does nothing. */
void pause_end(void);
/* The pause that a count of the program's own work needs, which pause_end leaves alone. */
void pause_for_counters(bool is_counting);
bool pause_is_on(void);
