// ---- Calling CUDA. Any call can fail, and says so only in the code that it returns. ----
#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <functional>
#include <limits>
#include <list>
#include <mutex>
#include <string>
#include <thread>
#include <type_traits>
#include <vector>

namespace gputune_test {

// Thrown to end the test of one size.
struct TestFailure {
    std::string message;
};

__attribute__((format(printf, 1, 2))) inline std::string format_text(const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return text;
}

inline const char *explain_error(cudaError_t error) {
    switch (error) {
    case cudaErrorNoDevice:
    case cudaErrorInsufficientDriver:
        return "This machine has no NVIDIA GPU in reach, or its driver is older than the CUDA Toolkit; "
               "gputune doctor tells which.";
    case cudaErrorMemoryAllocation:
        return "The GPU has too little free memory. Try a smaller size, or see with nvidia-smi what else uses it.";
    case cudaErrorIllegalAddress:
        return "A thread used an address far out of bounds of its array. --sanitize names the line.";
    case cudaErrorMisalignedAddress:
        return "A thread used an address that is not a multiple of its type's size, as after a cast to float4 *. "
               "--sanitize names the line.";
    case cudaErrorAssert:
        return "An assert() in the kernel failed; its message is above.";
    case cudaErrorInvalidValue:
    case cudaErrorInvalidConfiguration:
    case cudaErrorLaunchOutOfResources:
        return "At a launch, this means more threads than the kernel's registers or __launch_bounds__ allow, or too "
               "much shared memory.";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
        return "The program was compiled for another kind of GPU. Build it with -arch=native.";
    case cudaErrorIllegalInstruction:
    case cudaErrorLaunchFailure:
        return "The kernel crashed, perhaps out of bounds of a shared or local array. --sanitize may name the line.";
    default:
        return "";
    }
}

inline void check_call(cudaError_t error, const std::string &purpose) {
    if (error != cudaSuccess)
        throw TestFailure{format_text("%s failed: %s (CUDA error %d). %s", purpose.c_str(), cudaGetErrorString(error),
                                      int(error), explain_error(error))};
}

struct GpuFacts {
    std::string name;
    double peak_bytes_per_second = 0;
    size_t cache_bytes = 0;
};

inline int gpu_attribute(cudaDeviceAttr attribute) {
    int device = 0, value = 0;
    check_call(cudaGetDevice(&device), "Asking for the current GPU");
    check_call(cudaDeviceGetAttribute(&value, attribute, device), "Asking about the GPU");
    return value;
}

inline GpuFacts select_gpu(int device) {
    int count = 0;
    check_call(cudaGetDeviceCount(&count), "Looking for a GPU");
    if (device >= count)
        throw TestFailure{
            format_text("There is no GPU %d; they count from 0, and this machine has %d.", device, count)};
    // This also initialises it, which takes a while and so must not fall into a timing.
    check_call(cudaSetDevice(device), "Starting the GPU");
    cudaDeviceProp properties;
    check_call(cudaGetDeviceProperties(&properties, device), "Asking about the GPU");
    // The clock is in kHz, memory transfers twice in each tick, and the bus is counted in bits.
    double transfers_per_second = 2e3 * gpu_attribute(cudaDevAttrMemoryClockRate);
    return {properties.name, transfers_per_second * gpu_attribute(cudaDevAttrGlobalMemoryBusWidth) / 8,
            size_t(gpu_attribute(cudaDevAttrL2CacheSize))};
}

// A kernel gets more than 48 KiB only on request.
inline void allow_shared_memory(const void *kernel, size_t bytes) {
    size_t most = gpu_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    if (bytes > most)
        throw TestFailure{
            format_text("A block asks for %zu bytes of shared memory, and this GPU allows %zu.", bytes, most)};
    if (bytes > 48 << 10)
        check_call(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(bytes)),
                   "Asking for more shared memory");
}

// Memory on the GPU, which is freed when this goes out of scope.
struct GpuMemory {
    char *address = nullptr;

    GpuMemory() = default;
    GpuMemory(const GpuMemory &) = delete;
    ~GpuMemory() {
        cudaFree(address);
    }

    void allocate(size_t bytes, const std::string &name) {
        check_call(cudaMalloc(&address, bytes), format_text("Allocating %zu bytes for %s", bytes, name.c_str()));
    }
};

} // namespace gputune_test
