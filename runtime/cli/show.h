/* A log on stdout. For people it leads with the winner, its gain and its cost. */
#pragma once
#include "core/phrase.h"
#include <stdbool.h>

void show_json(const json_t *log);
void show_log(const json_t *log, bool lists_all);
/* False, with an error, if there is none. */
bool show_runs(bool as_json, bool lists_all);

/* "371.9 us (350.2 us to 394.8 us)" */
struct phrase interval_text(double time_us, double lowest_us, double highest_us);
/* "matmul (app.cu:41)" */
struct phrase site_title(const json_t *entry);
/* What comes before the entries. */
void show_run(const json_t *log);

/* The parts of one site's entry. */
void show_heading(const json_t *entry);
void show_ranking(const json_t *entry, bool lists_all);
void show_counters(const json_t *entry);
void show_rejections(const json_t *entry, bool lists_all);
