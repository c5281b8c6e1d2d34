/* One entry of a log in plain sentences: who won and why, which params mattered, and what to try next. */
#pragma once
#include "core/phrase.h"

/* An array of paragraphs, each a string. */
json_t *explain_entry(const json_t *entry);

/* Its parts, which add to that array. */
void explain_limits(const json_t *entry, json_t *paragraphs);
void explain_params(const json_t *entry, json_t *paragraphs);
void explain_next_step(const json_t *entry, json_t *paragraphs);

/* A new paragraph, or a further sentence of the last one. */
void paragraph_begin(json_t *paragraphs, const char *format, ...) __attribute__((format(printf, 2, 3)));
void paragraph_extend(json_t *paragraphs, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* "1.25", "3.1", "23" */
struct phrase ratio_text(double ratio);
