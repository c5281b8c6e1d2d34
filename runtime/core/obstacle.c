#include "core/obstacle.h"

#include <stdarg.h>
#include <stdio.h>

bool obstruct(struct obstacle *obstacle, enum obstacle_kind kind, const char *format, ...) {
    if (obstacle->kind != OBSTACLE_NONE)
        return false;
    va_list arguments;
    va_start(arguments, format);
    obstacle->kind = kind;
    vsnprintf(obstacle->reason.text, sizeof obstacle->reason.text, format, arguments);
    va_end(arguments);
    return false;
}

bool obstruct_no_memory(struct obstacle *obstacle) {
    return obstruct(obstacle, OBSTACLE_MACHINE, "the host is out of memory");
}
