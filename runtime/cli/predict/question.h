/* What `gputune predict` was asked. Its parts return an exit status, and have printed any error. */
#pragma once
#include "store/lessons.h"

enum { MOST_PAIRS = 64 };

/* NAME=VALUE */
struct pair {
    struct phrase name;
    const char *text;
    double number; /* NaN if the text is none */
};

struct question {
    const char *site, *device, *cubin; /* each may be null */
    struct pair pairs[MOST_PAIRS];     /* without those that describe the GPU, once that is chosen */
    size_t pair_count;
    bool evaluates, as_json;
    struct store *store;
};

int predict_site(const struct question *question, const struct hardware *device);
int predict_evaluate(const struct question *question, const struct hardware *device);
int predict_kernels(const struct question *question, const struct hardware *device);
/* Takes the gpu. pairs out of the question. Without those or a name, the hardware stays without a name. */
int predict_choose_device(struct question *question, struct hardware *hardware);
/* The GPU that was searched on last, or else the H100. */
struct hardware predict_usual_device(struct store *store);
