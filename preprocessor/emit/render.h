/* Snippets to text, for one combination. */
#pragma once
#include "base/text.h"
#include "plan/plan.h"
#include <stdint.h>

#define AS_WRITTEN SIZE_MAX

struct rendering {
    struct text *out;
    const struct plan_site *site;
    size_t combination; /* or AS_WRITTEN */
    const char *tag;    /* if set, stands for the file's name in the compiler's messages */
};

void render_snippet(struct rendering rendering, snippet code);
/* Adds nothing if the code is empty. */
void render_between(struct rendering rendering, const char *before, snippet code, const char *behind);
/* Says where the following text comes from. Generated text is marked as a system header's: its warnings would only
 * repeat the original's. */
void render_position(struct text *out, struct location where, const char *tag, bool is_generated);
/* Gives the macro params their values, and defines the other macros anew. */
void render_macros_begin(struct rendering rendering, const struct plan_macros *macros);
void render_macros_end(struct rendering rendering, const struct plan_macros *macros);
void render_suffix(struct rendering rendering);
bool render_is_outline(struct rendering rendering);

/* The tag of a combination. It ends in a dot, so that no tag begins with another. */
const char *render_tag(struct arena *arena, size_t site, size_t combination);
