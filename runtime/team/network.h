/* All that gputune asks of MPI. It lies in a library of its own, so that nothing else links to MPI. Any thread may
 * call; a failure ends the job, as is MPI's way. */
#pragma once
#include <stdbool.h>

enum mailbox { MAILBOX_ORDERS, MAILBOX_REPORTS, MAILBOX_END };

struct network {
    int rank, size, rank_on_node, ranks_on_node;
    /* Every rank calls it, and gets what each has given, in the order of the ranks. */
    void (*gather)(const void *own, void *all, int size);
    /* Never waits. It frees the text. */
    void (*send)(int rank, enum mailbox mailbox, char *text);
    /* A text for free(), or null if none is there. */
    char *(*poll)(enum mailbox mailbox, int *sender);
    /* Waits for every rank to call it. After that, no other call returns. */
    void (*leave)(void);
};

#define NETWORK_LIBRARY "lib/libgputune-mpi.so"
#define NETWORK_ENTRY "gputune_network_join"

/* False if this MPI does not allow threads. */
typedef bool network_join_function(struct network *network);
