#pragma once

/* Seconds from some fixed moment; never goes back. */
double clock_now_s(void);
/* Seconds since the epoch. */
double clock_date_s(void);
