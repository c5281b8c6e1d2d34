/* Brings compiled variants, and the notes of which ones won, from another cache's folder. */
#pragma once
#include "core/phrase.h"
#include <stdbool.h>

struct gathering {
    const char *folder; /* that receives them */
    double variants, winners, unreadable;
    struct phrase trouble;
};

/* False with trouble if one cannot be written. What cannot be read, or is damaged, is only counted. */
bool gathering_add(struct gathering *gathering, const char *source_folder);
