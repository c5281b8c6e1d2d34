#include "team/team.h"

#include "team/mail.h"
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As Open MPI's mpirun, MPICH's and Slurm's srun tell it. */
static long launched_ranks(void) {
    const char *count = getenv("OMPI_COMM_WORLD_SIZE") ?: getenv("PMI_SIZE") ?: getenv("SLURM_STEP_NUM_TASKS");
    return count ? strtol(count, NULL, 10) : 1;
}

/* Ranks that stay alone still share a node's GPUs and cores. */
static struct network lone_network(void) {
    struct network network = {.size = 1, .ranks_on_node = 1};
    const char *place = getenv("OMPI_COMM_WORLD_LOCAL_RANK") ?: getenv("MPI_LOCALRANKID") ?: getenv("SLURM_LOCALID");
    const char *count = getenv("OMPI_COMM_WORLD_LOCAL_SIZE") ?: getenv("MPI_LOCALNRANKS");
    network.rank_on_node = (int)fmax(0, place ? (int)strtol(place, NULL, 10) : 0);
    network.ranks_on_node = (int)fmax(1, count ? (int)strtol(count, NULL, 10) : 1);
    return network;
}

bool team_join(struct team *team, bool stays_alone, struct obstacle *obstacle) {
    *team = (struct team){.network = lone_network()};
    if (stays_alone || launched_ranks() < 2)
        return true;
    /* Open MPI's own plug-ins look for its symbols. */
    void *library = dlopen(path_installed(NETWORK_LIBRARY).text, RTLD_NOW | RTLD_GLOBAL);
    network_join_function *join = library ? dlsym(library, NETWORK_ENTRY) : NULL;
    if (!join)
        return obstruct(obstacle, OBSTACLE_MACHINE,
                        "several ranks need MPI (%.250s); put its mpicc on PATH, and run make install again",
                        dlerror());
    if (!join(&team->network))
        return obstruct(obstacle, OBSTACLE_MACHINE, "this MPI was built without support for threads");
    return team->network.size > 1 ||
           obstruct(obstacle, OBSTACLE_MACHINE,
                    "MPI sees this rank alone; start it with that MPI's own mpirun or with srun --mpi=pmix, or give "
                    "--alone");
}

static bool find_group(struct team *team, struct member own) {
    const struct network *network = &team->network;
    struct member *all = calloc(network->size, sizeof *all);
    if (!all)
        return false;
    *all = own;
    if (network->size > 1)
        network->gather(&own, all, sizeof own);
    team->group.items = all;
    for (int rank = 0; rank < network->size; rank++) {
        bool can_work = !digest_equal(all[rank].kind, (struct digest){0});
        team->has_workers |= can_work;
        if (can_work && digest_equal(all[rank].kind, own.kind))
            all[team->group.count++] = all[rank];
    }
    return true;
}

static void *serve(void *hand) {
    hand_serve(hand);
}

/* The hand has a thread of its own, so that no trial delays the coordinating, or the end. */
bool team_form(struct team *team, struct digest kind, const struct settings *settings, const struct subjects *subjects,
               struct obstacle *obstacle) {
    pthread_t thread;
    if (!find_group(team, (struct member){team->network.rank, settings->jobs, subjects->count, kind}))
        return obstruct_no_memory(obstacle);
    if (team->group.count < 2)
        return true;
    team->hand = (struct hand){&team->network, team->group.items->rank, subjects, *settings};
    team->hand.settings.verbosity = VERBOSITY_QUIET;
    int code = pthread_create(&thread, NULL, serve, &team->hand);
    return !code || obstruct(obstacle, OBSTACLE_MACHINE, "cannot start a thread: %s", strerror(code));
}

bool team_is_led_here(const struct team *team) {
    return team->group.count && team->group.items->rank == team->network.rank;
}

int team_leave(struct team *team, int status) {
    int sender;
    if (team->network.size == 1) {
        free(team->group.items);
        return status;
    }
    for (size_t index = 1; team_is_led_here(team) && index < team->group.count; index++)
        mail_send(&team->network, team->group.items[index].rank, MAILBOX_END, json_object());
    if (team->group.count && !team_is_led_here(team))
        json_decref(mail_await(&team->network, MAILBOX_END, INFINITY, &sender));
    bool is_written = fflush(stdout) == 0;
    team->network.leave();
    _exit(status ?: !is_written);
}
