/* The header that translated code includes. A launch like a recent one starts its winner from here, without the
 * library, which is loaded at the first launch that is new. GPUTUNE_THIS_MODULE says where it was at build time. */
#pragma once
#pragma GCC system_header
#include "clauses.cuh"
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define GPUTUNE_TEXT_OF(...) #__VA_ARGS__
#define GPUTUNE_EXPANDED_TEXT_OF(...) GPUTUNE_TEXT_OF(__VA_ARGS__)
#define GPUTUNE_TOOLKIT (__CUDACC_VER_MAJOR__ * 1000000 + __CUDACC_VER_MINOR__ * 10000 + __CUDACC_VER_BUILD__)

/* For gputune.h, in whichever files of the program use it. */
#define GPUTUNE_TELL_LIBRARY_PATH                                                                                      \
    extern "C" __attribute__((weak, visibility("default"))) const char gputune_library_path[] = GPUTUNE_LIBRARY;

namespace gputune {

inline gputune_escape *&current_escape() {
    static __thread gputune_escape *escape;
    return escape;
}

/* An assert that only a variant's values fail, in a host helper, rules out that variant and spares the program. */
#if !defined(NDEBUG) && !defined(__CUDA_ARCH__) && defined(__GLIBC__)
__host__ __device__ __attribute__((noreturn)) inline void assert_fail(const char *assertion, const char *file,
                                                                      unsigned line, const char *function) {
    if (current_escape())
        current_escape()(assertion);
    __assert_fail(assertion, file, line, function);
}
#define __assert_fail ::gputune::assert_fail
#endif

struct global_note : gputune_global {
    global_note(const gputune_global *&list, const char *key, const char *variable, gputune_type element_type,
                const void *(*address)())
        : gputune_global{key, variable, element_type, address, list} {
        list = this;
    }
};

inline gputune_choose_function *open_library(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        library = dlopen("libgputune.so", RTLD_NOW);
    void *entry = library ? dlsym(library, "gputune_choose") : nullptr;
    const char *level = getenv("GPUTUNE_LOG"), *cause = dlerror();
    if (!entry && !(level && __builtin_strcmp(level, "quiet") == 0))
        fprintf(stderr, "gputune: running the originals, because the library did not load: %s\n", cause);
    return (gputune_choose_function *)entry;
}

inline gputune_choose_function *library_entry(const char *path) {
    static gputune_choose_function *const entry = open_library(path);
    return entry;
}

/* False if the work threw. */
template <class Work> bool attempt(Work work) {
#ifdef __EXCEPTIONS
    try {
        work();
    } catch (...) {
        return false;
    }
#else
    work();
#endif
    return true;
}

/* The code that gtpp writes for a site, in the form of plain C callbacks. */
template <class Describe, class Sections, class Reference> struct callbacks {
    Describe &describe;
    Sections &sections;
    Reference &reference;

    static const char *call_describe(void *self, int combination, const long long *numbers, gputune_launch *result) {
        launch variant;
        const char *refusal = "its host code threw an exception";
        attempt([&] { refusal = ((callbacks *)self)->describe(variant, combination, numbers); });
        if (!refusal)
            *result = variant;
        return refusal;
    }

    static void call_sections(void *self, const gputune_services *services) {
        clauses given{*services};
        attempt([&] { ((callbacks *)self)->sections(given); });
    }

    static int call_reference(void *self, const gputune_services *services) {
        clauses given{*services};
        return attempt([&] { ((callbacks *)self)->reference(given); });
    }
};

/* A question of gputune's that fails must not leave an error for the program to find. */
template <class Question> bool is_answered(Question question) {
    bool had_error = cudaPeekAtLastError() != cudaSuccess, has_answer = question() == cudaSuccess;
    if (!has_answer && !had_error)
        (void)cudaGetLastError();
    return has_answer;
}

inline const char *kernel_name(const void *kernel) {
    const char *name = nullptr;
    return is_answered([&] { return cudaFuncGetName(&name, kernel); }) ? name : nullptr;
}

inline void *kernel_function(const void *kernel) {
    cudaFunction_t function = nullptr;
    return is_answered([&] { return cudaGetFuncBySymbol(&function, kernel); }) ? function : nullptr;
}

/* What is the same for every site of a translation unit. */
struct translation_unit {
    const char *library;
    const void *marker;
    const gputune_global *globals;
};

/* One program may hold objects of several versions, whose inline functions must not be merged. */
inline namespace abi6 {

/* One thread's recent launches at one site. */
struct memo {
    struct entry {
        unsigned long long written, variant;
        gputune_choice choice;
    } entries[8];
    unsigned count;
    bool has_met_refusal;

    const entry *find(unsigned long long written) const {
        for (unsigned index = 0; index < 8 && index < count; index++)
            if (entries[(count - 1 - index) % 8].written == written)
                return &entries[(count - 1 - index) % 8];
        return nullptr;
    }

    void add(unsigned long long written, unsigned long long variant, const gputune_choice &choice) {
        entries[count % 8] = {written, variant, choice};
        count = count == 15 ? 8 : count + 1;
    }

    /* The first launch that rules a remembered winner out goes to the library, which notes it in the log. */
    bool is_first_refusal() {
        bool is_first = !has_met_refusal;
        has_met_refusal = true;
        return is_first;
    }
};

struct meeting {
    const gputune_site &site;
    void *&site_state;
    translation_unit unit;
    launch &written;
    const gputune_value *original_values;
    const gputune_value *keys;
    unsigned key_count;
    bool has_stream_per_thread;
    const char *metric;
    const gputune_recipe *recipe;
    const gputune_line *excerpt;
    const gputune_built_decision *decisions;

    void *stream() const {
        return written.stream ? written.stream : has_stream_per_thread ? cudaStreamPerThread : cudaStreamLegacy;
    }

    /* Completes the launch's fingerprint with what else decides the choice. */
    unsigned long long fingerprint() const {
        int device = 0;
        (void)cudaGetDevice(&device);
        written.mix(device);
        for (unsigned param = 0; param < site.param_count; param++)
            written.mix(original_values[param].number);
        for (unsigned key = 0; key < key_count; key++)
            written.mix(keys[key].number);
        return written.fingerprint;
    }
};

template <class Callbacks> gputune_call call_for(const meeting &at, Callbacks &code) {
    gputune_call call = {GPUTUNE_ABI_VERSION,
                         &at.site,
                         &at.site_state,
                         &at.written,
                         at.original_values,
                         at.keys,
                         at.key_count,
                         at.stream(),
                         at.site.kernel_is_elsewhere ? at.written.kernel : at.unit.marker,
                         at.unit.globals,
                         &code,
                         Callbacks::call_describe,
                         Callbacks::call_sections,
                         Callbacks::call_reference,
                         [](gputune_escape *escape) { current_escape() = escape; },
                         kernel_name,
                         kernel_function};
    call.metric = at.metric;
    call.recipe = at.recipe;
    call.excerpt = at.excerpt;
    call.decisions = at.decisions;
    return call;
}

inline gputune_choice ask_library(const meeting &at, const gputune_call &call) {
    int program_errno = errno;
    gputune_choose_function *choose = library_entry(at.unit.library);
    gputune_choice choice = {GPUTUNE_ORIGINAL, !choose, {}};
    if (choose)
        choose(&call, &choice);
    errno = program_errno;
    return choice;
}

template <class Callbacks> __attribute__((noinline)) gputune_choice choose_launch(const meeting &at, Callbacks code) {
    return ask_library(at, call_for(at, code));
}

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define GPUTUNE_HAS_STREAM_PER_THREAD true
#else
#define GPUTUNE_HAS_STREAM_PER_THREAD false
#endif

inline void start_chosen(const meeting &at, launch &variant, const gputune_choice &choice) {
    if (choice.prepare && !choice.prepare(choice.code, kernel_function(at.written.kernel), at.stream()))
        return at.written.start();
    if (choice.kernel)
        variant.kernel = choice.kernel;
    variant.start();
}

template <class Describe, class Sections, class Reference>
void dispatch(const meeting &at, memo &recent, Describe describe, Sections sections, Reference reference) {
    launch &written = at.written, variant;
    /* The variant is described anew each time, which checks its requirements and that it is the launch once tested. */
    const memo::entry *known = recent.find(at.fingerprint());
    if (known && known->choice.combination == GPUTUNE_ORIGINAL)
        return written.start();
    bool is_refused = known && describe(variant, known->choice.combination, known->choice.numbers);
    if (is_refused && !recent.is_first_refusal())
        return written.start();
    if (known && !is_refused && variant.fingerprint == known->variant)
        return start_chosen(at, variant, known->choice);

    gputune_choice choice = choose_launch(at, callbacks<Describe, Sections, Reference>{describe, sections, reference});
    bool varies = choice.combination != GPUTUNE_ORIGINAL && !describe(variant, choice.combination, choice.numbers);
    if (choice.is_lasting)
        recent.add(written.fingerprint, variant.fingerprint, choice);
    varies ? start_chosen(at, variant, choice) : written.start();
}

} // namespace abi6
} // namespace gputune
