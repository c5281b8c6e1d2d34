/* What directives cannot say: pausing the tuner, asking for a decision, and counting a stretch of GPU work.
 *
 * For host code, in C or C++, from any thread. There is nothing to link. In a program that is built without gtpp the
 * functions do nothing, so a project may keep a copy of this file. */
#ifndef GPUTUNE_H
#define GPUTUNE_H
#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GPUTUNE_INLINE static inline __attribute__((unused))

/* From a pause until its resume, no thread of the process begins trials. Known winners still run, and any other launch
 * runs as written. Pauses nest. */
GPUTUNE_INLINE void gputune_pause(void);
GPUTUNE_INLINE void gputune_resume(void);

enum gputune_outcome {
    GPUTUNE_NOT_MET,   /* this run has not reached such a site and shape */
    GPUTUNE_NOT_TUNED, /* the original runs, and `reason` says why */
    GPUTUNE_CACHED,    /* the decision was stored */
    GPUTUNE_TUNED,     /* trials ran in this run, whoever won */
    GPUTUNE_PREDICTED  /* a model chose, and its choice was validated in this run */
};

struct gputune_decision {
    enum gputune_outcome outcome;
    int shape_count;             /* how many the site has met */
    int is_complete;             /* 0 if tuning was cut short, and a later run resumes it */
    double original_us, best_us; /* 0 if never measured */
    char config[1024];           /* what runs, such as "TILE=32 TYPE=float4" */
    char shape[400], reason[400];
};

/* `site` is its name in the log. Shapes count from 0 in the order first met, or from -1 backwards. */
GPUTUNE_INLINE struct gputune_decision gputune_decision_of(const char *site, int shape);
/* A param's value in the decision; `otherwise` if it has none that is a number. */
GPUTUNE_INLINE long long gputune_param_of(const struct gputune_decision *decision, const char *name,
                                          long long otherwise);

enum { GPUTUNE_MOST_METRICS = 32 };

enum gputune_counting {
    GPUTUNE_NOT_COUNTED, /* gputune_counters_error() says why */
    GPUTUNE_COUNTED,
    GPUTUNE_COUNT_AGAIN /* the GPU cannot count all these at once: repeat the begin, the same work and the end */
};

/* Counts all work of the calling thread's CUDA context between its two calls, each of which waits for the GPU. The
 * metrics have Nsight Compute's names. Tuning is paused between the two. Begin returns 0 if it cannot count.
 * End sets one value for each metric if it returns GPUTUNE_COUNTED, and otherwise leaves them as they are. */
GPUTUNE_INLINE int gputune_counters_begin(const char *const *metrics, int count);
GPUTUNE_INLINE enum gputune_counting gputune_counters_end(double *values);
/* Gives up a count that is not to be repeated. Until then the profiler stays on, and slows launches. */
GPUTUNE_INLINE void gputune_counters_cancel(void);
/* Why this thread's last end gave no values; empty if it did. */
GPUTUNE_INLINE const char *gputune_counters_error(void);

/* The rest is how these reach the library. Later versions only add at the ends of this struct and the decision. */

struct gputune_functions {
    size_t size;
    void (*pause)(void), (*resume)(void);
    void (*decision_of)(const char *site, int shape, struct gputune_decision *decision, size_t size);
    int (*counters_begin)(const char *const *metrics, int count);
    enum gputune_counting (*counters_end)(double *values);
    void (*counters_cancel)(void);
    const char *(*counters_error)(void);
};

/* Any object with a directive defines it, which serves the files of its program that another compiler built. */
extern const char gputune_library_path[] __attribute__((weak));

#define GPUTUNE_QUOTED(text) #text
#define GPUTUNE_EXPANDED_QUOTED(text) GPUTUNE_QUOTED(text)

/* `path` has room for 4096 bytes, and stays empty in a program that gtpp had no part in. */
GPUTUNE_INLINE void gputune_locate_library(char *path) {
#ifdef GPUTUNE_LIBRARY_HEX
    const char *digits = GPUTUNE_EXPANDED_QUOTED(GPUTUNE_LIBRARY_HEX);
    for (size_t index = 0; index < 4095 && digits[2 * index + 2]; index++) {
        char pair[] = {digits[2 * index + 2], digits[2 * index + 3], 0};
        path[index] = (char)strtol(pair, NULL, 16);
    }
#endif
    const char *volatile linked = gputune_library_path; /* or a file that defines it is warned of the test */
    if (linked)
        strncpy(path, linked, 4095);
}

GPUTUNE_INLINE const struct gputune_functions *gputune_load_functions(void) {
    char path[4096] = "";
    int program_errno = errno;
    gputune_locate_library(path);
    void *library = *path ? dlopen(path, RTLD_NOW) : NULL;
    if (*path && !library)
        library = dlopen("libgputune.so", RTLD_NOW);
    const void *functions = library ? dlsym(library, "gputune_function_table") : NULL;
    errno = program_errno;
    return (const struct gputune_functions *)functions;
}

/* Null without the library. */
GPUTUNE_INLINE const struct gputune_functions *gputune_library(void) {
    static const struct gputune_functions *functions;
    static int has_looked;
    if (!__atomic_load_n(&has_looked, __ATOMIC_ACQUIRE)) {
        __atomic_store_n(&functions, gputune_load_functions(), __ATOMIC_RELAXED);
        __atomic_store_n(&has_looked, 1, __ATOMIC_RELEASE);
    }
    return __atomic_load_n(&functions, __ATOMIC_RELAXED);
}

GPUTUNE_INLINE void gputune_pause(void) {
    if (gputune_library())
        gputune_library()->pause();
}

GPUTUNE_INLINE void gputune_resume(void) {
    if (gputune_library())
        gputune_library()->resume();
}

GPUTUNE_INLINE struct gputune_decision gputune_decision_of(const char *site, int shape) {
    struct gputune_decision decision = {GPUTUNE_NOT_MET, 0, 0, 0, 0, "", "", ""};
    if (gputune_library())
        gputune_library()->decision_of(site, shape, &decision, sizeof decision);
    return decision;
}

GPUTUNE_INLINE long long gputune_param_of(const struct gputune_decision *decision, const char *name,
                                          long long otherwise) {
    size_t length = strlen(name);
    for (const char *pair = decision->config; *pair; pair += strcspn(pair, " "), pair += *pair == ' ') {
        if (strncmp(pair, name, length) == 0 && pair[length] == '=')
            return strspn(pair + length + 1, "-0123456789") ? strtoll(pair + length + 1, NULL, 10) : otherwise;
    }
    return otherwise;
}

GPUTUNE_INLINE int gputune_counters_begin(const char *const *metrics, int count) {
    return gputune_library() && gputune_library()->counters_begin(metrics, count);
}

GPUTUNE_INLINE enum gputune_counting gputune_counters_end(double *values) {
    return gputune_library() ? gputune_library()->counters_end(values) : GPUTUNE_NOT_COUNTED;
}

GPUTUNE_INLINE void gputune_counters_cancel(void) {
    if (gputune_library())
        gputune_library()->counters_cancel();
}

GPUTUNE_INLINE const char *gputune_counters_error(void) {
    return gputune_library() ? gputune_library()->counters_error()
                             : "the program was built without gtpp, or libgputune.so did not load";
}

#ifdef __cplusplus
}
#endif
#endif
