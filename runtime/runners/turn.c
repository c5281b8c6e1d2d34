#include "runners/turn.h"

#include "system/clock.h"
#include "system/descriptors.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { POLL_INTERVAL_US = 2000 };
static const double longest_wait_s = 600;

/* A socket's abstract name belongs to one process at a time, of any user, and leaves nothing behind. Nothing listens
 * there. False only if another has it. */
static bool claim(struct turn *turn, const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "gputune-%.32s", name);
    turn->claim = descriptor_keep(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    return turn->claim < 0 || bind(turn->claim, (struct sockaddr *)&address, sizeof address) == 0 ||
           errno != EADDRINUSE;
}

bool turn_take(struct turn *turn, const struct settings *settings, const struct device *device,
               struct obstacle *obstacle) {
    struct digest uuid = {0};
    digest_add(&uuid, &device->uuid, sizeof device->uuid);
    struct phrase name = phrase_format("%016llx", (unsigned long long)uuid.low);
    struct path locks = path_format("%s/locks", settings->folder.text),
                path = path_format("%s/%s", locks.text, name.text);
    *turn = (struct turn){.claim = -1, .shape = -1};
    turn->lock = folder_make(locks.text) ? descriptor_keep(open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) : -1;
    if (turn->lock < 0)
        return obstruct(obstacle, OBSTACLE_MACHINE, "cannot open %s: %s", path.text, strerror(errno));
    turn->is_held = (flock(turn->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
                    (!settings->shares_turns || claim(turn, name.text));
    if (!turn->is_held)
        turn_give_back(turn);
    return turn->is_held || obstruct(obstacle, OBSTACLE_BUSY, "another process is tuning on this GPU");
}

bool turn_await(struct turn *turn, const struct settings *settings, const struct device *device,
                struct obstacle *obstacle) {
    for (double until_s = clock_now_s() + longest_wait_s; clock_now_s() < until_s; usleep(POLL_INTERVAL_US)) {
        struct obstacle attempt = {0};
        if (turn_take(turn, settings, device, &attempt))
            return true;
        if (attempt.kind != OBSTACLE_BUSY)
            break;
    }
    return turn_take(turn, settings, device, obstacle);
}

/* Each shape is one byte of an empty file, so that no files pile up. Where locks do not work, all may tune. */
bool turn_claim_shape(struct turn *turn, const struct settings *settings, struct digest context,
                      struct obstacle *obstacle) {
    struct flock byte = {.l_type = F_WRLCK, .l_start = (off_t)(context.low >> 2), .l_len = 1};
    turn->shape = descriptor_keep(
        open(path_format("%s/locks/shapes", settings->folder.text).text, O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    return turn->shape < 0 || fcntl(turn->shape, F_OFD_SETLK, &byte) == 0 || errno != EAGAIN ||
           obstruct(obstacle, OBSTACLE_BUSY, "another process is tuning this launch, on a GPU of the same kind");
}

void turn_give_back(struct turn *turn) {
    descriptor_close(turn->shape);
    descriptor_close(turn->claim);
    descriptor_close(turn->lock);
    turn->is_held = false;
}
