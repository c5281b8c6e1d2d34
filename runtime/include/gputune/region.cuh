/* The header that translated code includes if it has a region: code whose trials run in the program itself. */
#pragma once
#pragma GCC system_header
#include "variables.cuh"
#include "watched_calls.cuh"
#include <exception>

namespace gputune {

/* What a function region returned, kept where the library can compare it. */
template <class T> struct result {
    static_assert(std::is_trivially_copyable<T>::value,
                  "gputune: a tuned function returns a number, a pointer, a reference or a plain struct; pass anything "
                  "else as an argument, or tune a block inside the function");
    typedef typename std::remove_cv<T>::type type;
    alignas(T) unsigned char bytes[sizeof(T)] = {};

    template <class Region> void take(Region &&region) {
        type value = region();
        clear_padding(__builtin_addressof(value), std::is_class<T>());
        __builtin_memcpy(bytes, __builtin_addressof(value), sizeof value);
    }
    type &get() {
        return *(type *)bytes;
    }
    void note(notes &into) {
        into("the return value", GPUTUNE_UNSET, get());
    }
};

template <class T> struct result<T &> : result<T *> {
    template <class Region> void take(Region &&region) {
        result<T *>::take([&] { return __builtin_addressof(region()); });
    }
    T &get() {
        return *result<T *>::get();
    }
};

template <> struct result<void> {
    template <class Region> void take(Region &&region) {
        region();
    }
    void get() {}
    void note(notes &) {}
};

inline void begin_shape(launch &shape, const char *instance = nullptr, const void *kernel = nullptr) {
    shape.configure(dim3(0, 0, 0), dim3(0, 0, 0));
    shape.kernel = kernel, shape.instance = instance, shape.argument_names = "";
    shape.argument_count = shape.used_bytes = 0;
    shape.fingerprint = 0;
}

/* Returns what the work does, or else what it threw. A variant may throw to say why it does not suit the input. */
template <class Work> const char *refusal_of(Work work) {
#ifdef __EXCEPTIONS
    try {
        return work();
    } catch (const std::exception &cause) {
        static __thread char text[256];
        snprintf(text, sizeof text, "it throws an exception: %s", cause.what());
        return text;
    } catch (...) {
        return "it throws an exception";
    }
#else
    return work();
#endif
}

/* The code that gtpp writes for a region. `variants` runs one only if it is given a result to fill. */
template <class Result, class Written, class Variables, class Variants> struct region {
    Written &as_written;
    Variables &variables;
    Variants &variants;
    result<Result> returned;

    const char *operator()(launch &shape, int combination, const long long *numbers) {
        notes into(shape);
        begin_shape(shape);
        return variants(into, nullptr, combination, numbers);
    }

    const char *run(int combination, const long long *numbers) {
        launch shape;
        notes unused(shape);
        begin_shape(shape);
        if (combination != GPUTUNE_ORIGINAL)
            return variants(unused, &returned, combination, numbers);
        returned.take(as_written);
        return nullptr;
    }

    Result finish(const gputune_choice &choice) {
        if (run(choice.combination, choice.numbers))
            returned.take(as_written);
        return returned.get();
    }

    const char *try_out(int combination, const long long *numbers, const gputune_trial *terms) {
        trial::begin(terms);
        const char *refusal = refusal_of([&] { return run(combination, numbers); });
        if (trial::current().has_kept_memory)
            refusal = "it frees memory that the region was given";
        cudaError_t error = trial::end();
        return error ? cudaGetErrorString(error) : refusal;
    }

    /* Returns whether one of them is a stream that is being captured. */
    bool list(const gputune_services &services) {
        notes into(services);
        variables(into);
        returned.note(into);
        return into.is_capturing;
    }
};

template <class Callbacks> __attribute__((noinline)) gputune_choice choose_region(const meeting &at, Callbacks code) {
    /* Another region's trial is running, and the library would not answer. */
    if (trial::current().terms)
        return {GPUTUNE_ORIGINAL};
    gputune_services deaf = {};
    deaf.variable = [](void *, const gputune_variable *) {};
    gputune_call call = call_for(at, code);
    call.has_pending_error = cudaPeekAtLastError() != cudaSuccess;
    call.is_capturing = is_any_stream_capturing() || code.describe.list(deaf);
    call.open_captures = &open_captures();
    call.list_variables = [](void *self, const gputune_services *services) {
        ((Callbacks *)self)->describe.list(*services);
    };
    call.run = [](void *self, int combination, const long long *numbers, const gputune_trial *terms) {
        return ((Callbacks *)self)->describe.try_out(combination, numbers, terms);
    };
    gputune_choice choice = ask_library(at, call);
    if (trial::current().terms) /* a failed assert left it */
        trial::end();
    return choice;
}

template <class Result, class Written, class Variables, class Variants, class Sections, class Reference>
Result dispatch_region(const meeting &at, memo &recent, const char *instance, Written &as_written, Variables &variables,
                       Variants &variants, Sections &sections, Reference &reference) {
    typedef region<Result, Written, Variables, Variants> code;
    code self{as_written, variables, variants, {}};
    launch variant;
    notes into(at.written);
    begin_shape(at.written, instance, at.unit.marker);
    variables(into);

    /* A copy, because the region may come here again and push the entry out. */
    const memo::entry *found = recent.find(at.fingerprint()), known = found ? *found : memo::entry{};
    if (found && known.choice.combination == GPUTUNE_ORIGINAL)
        return as_written();
    bool is_refused = found && self(variant, known.choice.combination, known.choice.numbers);
    if (is_refused && !recent.is_first_refusal())
        return as_written();
    if (found && !is_refused && variant.fingerprint == known.variant)
        return self.finish(known.choice);

    gputune_choice choice = choose_region(at, callbacks<code, Sections, Reference>{self, sections, reference});
    if (choice.has_run)
        return self.returned.get();
    bool varies = choice.combination != GPUTUNE_ORIGINAL && !self(variant, choice.combination, choice.numbers);
    if (choice.is_lasting)
        recent.add(at.written.fingerprint, variant.fingerprint, choice);
    if (varies)
        return self.finish(choice);
    return as_written();
}

} // namespace gputune

/* From here on the program's calls go through watched_calls.cuh. Device code keeps the real ones. */
#ifndef __CUDA_ARCH__
#undef cudaStreamBeginCapture
#undef cudaStreamBeginCaptureToGraph
#undef cudaStreamEndCapture
#define cudaGetLastError() gputune_get_last_error()
#define cudaPeekAtLastError() gputune_peek_at_last_error()
#define cudaMalloc(...) gputune_allocate(__VA_ARGS__)
#define cudaFree(...) gputune_free(__VA_ARGS__)
#define cudaStreamBeginCapture(...) gputune_begin_capture(__VA_ARGS__)
#define cudaStreamBeginCaptureToGraph(...) gputune_begin_capture_to_graph(__VA_ARGS__)
#define cudaStreamEndCapture(...) gputune_end_capture(__VA_ARGS__)
#endif
