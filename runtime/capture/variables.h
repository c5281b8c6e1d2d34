/* A region's host variables: the GPU memory that they lead to, and the host parts to restore and compare. */
#pragma once
#include "capture/reach.h"

/* `reach` is a struct reach. All variables come before any section. */
void variables_add(void *reach, const struct gputune_variable *variable);
/* A section that is not in GPU memory. */
void variables_add_section(struct reach *reach, const struct gputune_section *section);
/* Copies the parts into the capture. */
bool variables_copy(struct reach *reach);
