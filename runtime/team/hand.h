/* A rank's share of the work: it compiles and tries the points that its coordinator orders, and reports each. */
#pragma once
#include "team/network.h"
#include "team/subject.h"

struct hand {
    const struct network *network;
    int coordinator;
    const struct subjects *subjects;
    struct settings settings;
};

/* Lasts as long as the process. */
_Noreturn void hand_serve(const struct hand *hand);
