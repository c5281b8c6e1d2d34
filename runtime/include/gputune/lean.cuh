/* Stands in for cuda_runtime.h when only a kernel's own code is compiled. Four fifths of the fixed cost of an nvcc call
 * go into the C and C++ libraries' headers, which this leaves out. A call that it has no exact overload for must fail
 * to compile, and not be converted: the variant is then compiled with the real headers. */
#ifdef __CUDACC__
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#define __TEXTURE_INDIRECT_FUNCTIONS_H__
#define __SURFACE_INDIRECT_FUNCTIONS_H__
#define __CUDA_RUNTIME_API_H__
#include <builtin_types.h>
#include <vector_functions.h>

#include <float.h>
#include <limits.h>
#include <stdint.h>

#define INFINITY (__builtin_inff())
typedef unsigned int uint;
namespace std {}

#define GPUTUNE_BUILT_IN extern "C" __device__ __device_builtin__
#define GPUTUNE_EXACT_ONLY(name) template <class... Others> void name(Others...) = delete;
#define GPUTUNE_FUNCTION(name, parameters, arguments)                                                                  \
    GPUTUNE_BUILT_IN float name##f parameters(float);                                                                  \
    GPUTUNE_BUILT_IN double name parameters(double);                                                                   \
    static inline __device__ float name parameters(float) {                                                            \
        return name##f arguments;                                                                                      \
    }                                                                                                                  \
    GPUTUNE_EXACT_ONLY(name)
#define GPUTUNE_ONE(type) (type x)
#define GPUTUNE_TWO(type) (type x, type y)
#define GPUTUNE_THREE(type) (type x, type y, type z)
#define GPUTUNE_UNARY(name) GPUTUNE_FUNCTION(name, GPUTUNE_ONE, (x))
#define GPUTUNE_BINARY(name) GPUTUNE_FUNCTION(name, GPUTUNE_TWO, (x, y))
#define GPUTUNE_OVERLOAD(type, name, parameters, call)                                                                 \
    static inline __device__ type name parameters(type) {                                                              \
        return call;                                                                                                   \
    }
#define GPUTUNE_EXTREME(name)                                                                                          \
    GPUTUNE_BUILT_IN int name(int, int);                                                                               \
    GPUTUNE_BUILT_IN unsigned u##name(unsigned, unsigned);                                                             \
    GPUTUNE_BINARY(f##name)                                                                                            \
    GPUTUNE_OVERLOAD(unsigned, name, GPUTUNE_TWO, u##name(x, y))                                                       \
    GPUTUNE_OVERLOAD(float, name, GPUTUNE_TWO, f##name##f(x, y))                                                       \
    GPUTUNE_OVERLOAD(double, name, GPUTUNE_TWO, f##name(x, y))

// clang-format off
GPUTUNE_UNARY(sqrt) GPUTUNE_UNARY(rsqrt) GPUTUNE_UNARY(fabs) GPUTUNE_UNARY(floor) GPUTUNE_UNARY(ceil)
GPUTUNE_UNARY(rint) GPUTUNE_UNARY(round) GPUTUNE_UNARY(trunc) GPUTUNE_UNARY(exp) GPUTUNE_UNARY(exp2)
GPUTUNE_UNARY(log) GPUTUNE_UNARY(log2) GPUTUNE_UNARY(sin) GPUTUNE_UNARY(cos) GPUTUNE_UNARY(tanh) GPUTUNE_UNARY(erf)
GPUTUNE_BINARY(pow) GPUTUNE_BINARY(fmod) GPUTUNE_BINARY(atan2) GPUTUNE_BINARY(copysign)
GPUTUNE_FUNCTION(fma, GPUTUNE_THREE, (x, y, z))
GPUTUNE_EXTREME(min) GPUTUNE_EXTREME(max)
GPUTUNE_BUILT_IN int abs(int);
GPUTUNE_OVERLOAD(float, abs, GPUTUNE_ONE, fabsf(x))
GPUTUNE_OVERLOAD(double, abs, GPUTUNE_ONE, fabs(x))
GPUTUNE_EXACT_ONLY(abs)
// clang-format on
extern "C" __device__ __device_builtin__ __cudart_builtin__ void *memcpy(void *, const void *, size_t);

#include <crt/device_functions.h>
#include <device_launch_parameters.h>

/* Not sooner: those headers themselves call them with shorts. */
GPUTUNE_EXACT_ONLY(min)
GPUTUNE_EXACT_ONLY(max)
#endif
