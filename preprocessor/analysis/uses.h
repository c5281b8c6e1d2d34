/* What a region's uses of a variable show, as bits of enum gputune_trait. A use that is not understood may write. */
#pragma once
#include "analysis/graph.h"

/* `code` is from variables_code. */
unsigned traits_of_local(const struct site *site, span_list code, const struct declaration *variable);
unsigned traits_of_global(span_list code, const struct declaration *variable);
/* From one use, of which this is the last token. */
bool use_keeps_target(const struct token *use);
