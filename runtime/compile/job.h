/* What the library and gputune-builder say to each other. The builder's arguments are the folder to work in, and nvcc's
 * command without its files. It greets with the path of a temporary folder, in which each slot has a folder named by
 * its number. */
#pragma once
#include "system/settings.h"

#define JOB_SOURCE "0.cu"
#define JOB_OUTPUT "batch.cubin"
#define JOB_MESSAGES "messages"

struct job_request {
    unsigned slot;
    bool is_lean;
    double timeout_s;
};

enum job_outcome { JOB_DONE, JOB_FAILED, JOB_TIMED_OUT };

struct job_reply {
    unsigned slot;
    enum job_outcome outcome;
};
