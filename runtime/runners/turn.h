/* Waiting for the moment at which a launch can be copied and tried. No wait is without an end. */
#pragma once
#include "core/obstacle.h"
#include "gpu/device.h"

/* Timings are fair only with one tuner on a GPU. Returns a descriptor to give back, or below zero with an obstacle. */
int turn_take(const char *folder, const struct device *device, struct obstacle *obstacle);
void turn_give_back(int turn);

/* The launch's input is ready when its stream has done all that came before. */
bool stream_wait(CUstream stream, double deadline_s, struct obstacle *obstacle);
/* A region's is ready when every stream has. */
bool device_wait(double deadline_s, struct obstacle *obstacle);
bool site_is_being_captured(const struct gputune_call *call);
