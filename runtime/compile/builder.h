/* The library's end of the socket to gputune-builder, which compiles one batch in each of its slots. */
#pragma once
#include "compile/batch.h"
#include "compile/job.h"
#include "core/obstacle.h"
#include "system/settings.h"

struct builder {
    bool is_open;
    int socket;
    struct path folder;
};

/* What a job has left. Free both. */
struct job_result {
    struct job_reply reply;
    struct contents cubin, messages;
};

bool builder_open(struct builder *builder, const char *program, const struct workshop *workshop,
                  const struct settings *settings, struct obstacle *obstacle);
void builder_close(struct builder *builder);
bool builder_submit(const struct builder *builder, struct job_request request, const struct batch *batch,
                    const struct workshop *workshop, struct obstacle *obstacle);
/* False if no job ended in time, or with an obstacle. */
bool builder_collect(const struct builder *builder, double timeout_s, struct job_result *result,
                     struct obstacle *obstacle);
