/* Trials do not compare scratch memory, so a variant may fill all that it is given. Its verdict then holds only where
 * there is as much, which makes the room part of the shape. */
#pragma once
#include "core/shape.h"

void room_add_to_shape(struct shape *shape, const struct gputune_call *call, const struct primes *primes);
