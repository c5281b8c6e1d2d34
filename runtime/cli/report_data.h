/* A log as the report's page reads it. A log's fields may be missing or of any type; here each is present and has the
 * type that runtime/report/types.js gives it, so that the scripts check nothing. No key is a name from the log, and a
 * param's values are text, since a JavaScript number holds only 53 bits. */
#pragma once
#include <jansson.h>

json_t *report_data(const json_t *log);
