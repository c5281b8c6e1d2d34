/* Divides a capture's blocks into buffers, each of one type and role, and fills the gaps between them with canaries. */
#pragma once
#include "capture/capture.h"

/* False for lack of memory. */
bool buffers_divide(struct capture *capture);
/* The same without canaries, and with buffers for the host parts that are compared. */
bool buffers_divide_for_region(struct capture *capture);
