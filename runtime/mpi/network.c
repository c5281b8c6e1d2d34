/* libgputune-mpi.so. Nothing here blocks inside MPI, whose waiting spins on a core that a compiler could use. */
#include "team/network.h"

#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A rank that has stopped takes no mail. */
enum { LEAVING_POLLS = 2000, POLL_INTERVAL_US = 1000 };

struct letter {
    MPI_Request request;
    char *text;
    struct letter *next;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct letter *outgoing;

static void *allocate(size_t size) {
    void *memory = malloc(size);
    if (!memory) {
        MPI_Abort(MPI_COMM_WORLD, 1);
        abort();
    }
    return memory;
}

static void free_what_is_sent(void) {
    for (struct letter **link = &outgoing; *link;) {
        struct letter *letter = *link;
        int is_sent = 0;
        MPI_Test(&letter->request, &is_sent, MPI_STATUS_IGNORE);
        if (!is_sent) {
            link = &letter->next;
            continue;
        }
        *link = letter->next;
        free(letter->text);
        free(letter);
    }
}

static void gather(const void *own, void *all, int size) {
    pthread_mutex_lock(&mutex);
    MPI_Allgather(own, size, MPI_BYTE, all, size, MPI_BYTE, MPI_COMM_WORLD);
    pthread_mutex_unlock(&mutex);
}

static void send_text(int rank, enum mailbox mailbox, char *text) {
    struct letter *letter = allocate(sizeof *letter);
    pthread_mutex_lock(&mutex);
    *letter = (struct letter){.text = text, .next = outgoing};
    outgoing = letter;
    MPI_Isend(text, (int)strlen(text) + 1, MPI_CHAR, rank, (int)mailbox, MPI_COMM_WORLD, &letter->request);
    pthread_mutex_unlock(&mutex);
}

static char *poll_text(enum mailbox mailbox, int *sender) {
    MPI_Status status;
    char *text = NULL;
    int is_there = 0, size = 0;
    pthread_mutex_lock(&mutex);
    free_what_is_sent();
    /* A probe that finds nothing makes progress, and only the next sees what that has brought. */
    for (int probes = 0; probes < 2 && !is_there; probes++)
        MPI_Iprobe(MPI_ANY_SOURCE, (int)mailbox, MPI_COMM_WORLD, &is_there, &status);
    if (is_there) {
        MPI_Get_count(&status, MPI_CHAR, &size);
        *sender = status.MPI_SOURCE;
        text = allocate(size);
        MPI_Recv(text, size, MPI_CHAR, *sender, (int)mailbox, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    pthread_mutex_unlock(&mutex);
    return text;
}

/* It keeps the mutex, so that a thread which is still at a trial cannot call MPI afterwards. */
static void leave(void) {
    pthread_mutex_lock(&mutex);
    for (int polls = 0; outgoing && polls < LEAVING_POLLS; polls++, usleep(POLL_INTERVAL_US))
        free_what_is_sent();
    MPI_Finalize();
}

__attribute__((visibility("default"))) network_join_function gputune_network_join;

bool gputune_network_join(struct network *network) {
    int threading = MPI_THREAD_SINGLE;
    MPI_Comm node;
    *network = (struct network){.gather = gather, .send = send_text, .poll = poll_text, .leave = leave};
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &network->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &network->size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &network->rank_on_node);
    MPI_Comm_size(node, &network->ranks_on_node);
    MPI_Comm_free(&node);
    return threading >= MPI_THREAD_SERIALIZED;
}
