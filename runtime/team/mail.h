/* Messages between ranks, as JSON objects. */
#pragma once
#include "team/network.h"
#include <jansson.h>

/* Takes the message. False for lack of memory. */
bool mail_send(const struct network *network, int rank, enum mailbox mailbox, json_t *message);
/* For json_decref; null if none comes in time. */
json_t *mail_await(const struct network *network, enum mailbox mailbox, double timeout_s, int *sender);
