#pragma once

/* Seconds from some fixed moment; never goes back. */
double clock_now_s(void);
