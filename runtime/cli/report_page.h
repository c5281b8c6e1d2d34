/* The report as one HTML file: the parts in runtime/report/, which are built into the program, around a log's data. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

/* `log` is a json_t. For output_write. */
bool report_page_write(FILE *out, const void *log);
