/* What the GPU reduces one buffer to after a launch. Counts are of aligned 8-byte words. */
#pragma once

struct summary {
    unsigned long long digest_low, digest_high;
    unsigned long long changed_words, changed_to_nonzero;
    unsigned long long not_first_change; /* the first changed byte's offset, inverted so that zero means none */
};
