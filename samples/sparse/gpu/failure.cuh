// Failures are exceptions inside the library, and statuses outside it.
#pragma once
#include "host/error.h"
#include <cuda_runtime.h>
#include <new>
#include <stdexcept>

namespace sparse {

struct failure : std::runtime_error {
    sparse_status status;
    // Takes its text from sparse_error(): throw failure(sparse_fail(...)).
    explicit failure(sparse_status cause) : std::runtime_error(sparse_error()), status(cause) {}
};

inline void check(sparse_status status) {
    if (status)
        throw failure(status);
}

inline void check(cudaError_t error) {
    if (error)
        throw failure(sparse_fail(error == cudaErrorMemoryAllocation ? SPARSE_NO_MEMORY : SPARSE_SYSTEM_FAILED,
                                  "CUDA failed: %s", cudaGetErrorString(error)));
}

// Where exceptions end and the C interface begins. A failure is reported here, and not again by cudaGetLastError.
template <class Work> sparse_status report(Work work) {
    sparse_status status = SPARSE_OK;
    try {
        work();
    } catch (const failure &cause) {
        status = sparse_fail(cause.status, "%s", cause.what());
    } catch (const std::bad_alloc &) {
        status = sparse_fail(SPARSE_NO_MEMORY, "the host or the GPU is out of memory");
    } catch (const std::exception &cause) {
        status = sparse_fail(SPARSE_SYSTEM_FAILED, "%s", cause.what());
    }
    if (status == SPARSE_NO_MEMORY)
        (void)cudaGetLastError();
    return status;
}

} // namespace sparse
