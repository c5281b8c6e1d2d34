/* What a source that includes gputune.h needs, with or without a directive. */
#pragma once
#include "driver/command.h"

/* Adds the options by which the header is found, and finds this installation's library, if `source` needs them. */
void api_provide_if_used(struct command *command, const char *source);
