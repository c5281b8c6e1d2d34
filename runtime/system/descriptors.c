#include "system/descriptors.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

/* Two helpers, a capture and a turn need six, and gputune tune may have two of each. */
enum { MOST_KEPT = 16 };

static atomic_int kept[MOST_KEPT]; /* each plus one; zero in a free slot */

int descriptor_keep(int descriptor) {
    if (descriptor < 0)
        return descriptor;
    for (int slot = 0; slot < MOST_KEPT; slot++)
        if (atomic_compare_exchange_strong(&kept[slot], &(int){0}, descriptor + 1))
            return descriptor;
    close(descriptor);
    errno = EMFILE;
    return -1;
}

void descriptor_close(int descriptor) {
    for (int slot = 0; descriptor >= 0 && slot < MOST_KEPT; slot++)
        if (atomic_compare_exchange_strong(&kept[slot], &(int){descriptor + 1}, 0))
            close(descriptor);
}

void descriptors_close_all(void) {
    for (int slot = 0; slot < MOST_KEPT; slot++)
        descriptor_close(kept[slot] - 1);
}
