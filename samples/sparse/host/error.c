#include "host/error.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

static __thread char message[PATH_MAX + 1024];

enum sparse_status sparse_fail(enum sparse_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return status;
}

enum sparse_status sparse_fail_for_host_memory(void) {
    return sparse_fail(SPARSE_NO_MEMORY, "the host is out of memory");
}

const char *sparse_error(void) {
    return message;
}
