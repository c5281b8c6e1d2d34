/* The few CUDA calls that a file with a region makes through gputune. Outside a trial each is the call itself. */
#pragma once
#pragma GCC system_header

namespace gputune {

/* A variant that cannot be launched must not reach the program's error check, which would end the run. */
struct trial {
    bool is_running, is_validated;
    cudaError_t error;

    static trial &current() {
        static __thread trial state;
        return state;
    }

    static void begin(bool is_validated) {
        (void)cudaGetLastError();
        current() = {true, is_validated, cudaSuccess};
    }

    static cudaError_t end() {
        cudaError_t last = cudaGetLastError(), first = current().error;
        current() = {};
        return first ? first : last;
    }
};

inline cudaError_t excused(cudaError_t error) {
    trial &state = trial::current();
    if (!state.is_running)
        return error;
    state.error = state.error ? state.error : error;
    return cudaSuccess;
}

/* Trials wait for the whole device, which would ruin a capture in any thread. */
inline int &open_captures() {
    static int count;
    return count;
}

inline bool is_any_stream_capturing() {
    return __atomic_load_n(&open_captures(), __ATOMIC_SEQ_CST) > 0;
}

} // namespace gputune

#ifndef __CUDA_ARCH__
__host__ __device__ inline cudaError_t gputune_get_last_error() {
    return gputune::excused(cudaGetLastError());
}

__host__ __device__ inline cudaError_t gputune_peek_at_last_error() {
    return gputune::excused(cudaPeekAtLastError());
}

/* A temporary buffer would come back with the last trial's contents, and hide a missing write. */
template <class T> __host__ __device__ cudaError_t gputune_allocate(T **address, size_t size) {
    cudaError_t error = cudaMalloc((void **)(void *)address, size);
    if (!error && size && gputune::trial::current().is_validated) {
        (void)cudaMemset((void *)*address, 0, size);
        (void)cudaDeviceSynchronize();
    }
    return error;
}

inline cudaError_t gputune_begin_capture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    cudaError_t error = cudaStreamBeginCapture(stream, mode);
    __atomic_add_fetch(&gputune::open_captures(), !error, __ATOMIC_SEQ_CST);
    return error;
}

inline cudaError_t gputune_end_capture(cudaStream_t stream, cudaGraph_t *graph) {
    cudaError_t error = cudaStreamEndCapture(stream, graph);
    __atomic_sub_fetch(&gputune::open_captures(), gputune::is_any_stream_capturing(), __ATOMIC_SEQ_CST);
    return error;
}
#endif
