/* A region's host memory during its trials. The CPU does for it what the bench does for memory on the GPU. */
#pragma once
#include "capture/capture.h"

/* Writes only what differs from the capture, since other threads may be reading the rest. */
void host_parts_restore(const struct capture *capture);
/* Sets the summaries of the host buffers, after those of the GPU's are set. */
void host_parts_summarize(const struct capture *capture);
/* Puts the buffer, as it is now, where the manifest has room for a fetched one. */
void host_parts_fetch(const struct capture *capture, const struct buffer *buffer);

/* The name of an object that has changed and cannot be restored, or null. */
const char *host_parts_find_broken_seal(const struct capture *capture);
/* The name of a variable that now points to GPU memory outside the capture, or null. */
const char *host_parts_find_new_allocation(const struct capture *capture);
