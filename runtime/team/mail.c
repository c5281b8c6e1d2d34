#include "team/mail.h"

#include "system/clock.h"
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* A wait sleeps for a share of what it has lasted, so a long one costs no core and a short one no time. */
static const double sleep_share = 0.1, shortest_sleep_s = 100e-6, longest_sleep_s = 0.02;

bool mail_send(const struct network *network, int rank, enum mailbox mailbox, json_t *message) {
    char *text = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    if (text)
        network->send(rank, mailbox, text);
    return text;
}

json_t *mail_await(const struct network *network, enum mailbox mailbox, double timeout_s, int *sender) {
    double began_s = clock_now_s();
    char *text;
    while (!(text = network->poll(mailbox, sender))) {
        double waited_s = clock_now_s() - began_s;
        if (waited_s >= timeout_s)
            return NULL;
        usleep((useconds_t)(1e6 * fmin(shortest_sleep_s + sleep_share * waited_s, longest_sleep_s)));
    }
    json_t *message = json_loads(text, 0, NULL);
    free(text);
    return message;
}
