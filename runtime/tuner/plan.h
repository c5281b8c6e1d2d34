/* How a site on a GPU is named, keyed and tuned. It is the same for a program and for its capture, so each finds what
 * the other has stored. */
#pragma once
#include "runners/variant.h"
#include "tuner/tuner.h"

/* The meeting may lack a device. */
struct record plan_record(const struct meeting *meeting);
/* Lacks only its store and its runner. */
struct tuning plan_tuning(const struct meeting *meeting, struct shape_keys keys, const struct settings *settings,
                          struct record *record, double budget_s);
/* Whether trials can run on the device, in a worker or else in the program. */
bool plan_suits_device(const struct device *device, bool needs_worker, struct obstacle *obstacle);
