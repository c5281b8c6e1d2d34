#pragma once
#include "sparse.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets sparse_error(), and returns `status`. */
__attribute__((format(printf, 2, 3))) enum sparse_status sparse_fail(enum sparse_status status, const char *format,
                                                                     ...);
enum sparse_status sparse_fail_for_host_memory(void);

#ifdef __cplusplus
}
#endif
