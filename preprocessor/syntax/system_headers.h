/* The headers that a unit takes from -isystem folders. They are libraries: never parsed or varied, but an edit to one
 * must retune, and trials need the device variables that they declare. */
#pragma once
#include "syntax/unit.h"

struct system_headers {
    const char *digest; /* empty without any */
    string_list device_variables;
};

struct system_headers system_headers_read(const struct unit *unit);
