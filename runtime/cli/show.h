/* A log on stdout. For people it leads with the winner, its gain and its cost. */
#pragma once
#include <jansson.h>
#include <stdbool.h>

void show_json(const json_t *log);
void show_log(const json_t *log, bool lists_all);

/* What comes before the entries. */
void show_run(const json_t *log);

/* The parts of one site's entry. */
void show_heading(const json_t *entry);
void show_ranking(const json_t *entry, bool lists_all);
void show_counters(const json_t *entry);
void show_rejections(const json_t *entry, bool lists_all);
