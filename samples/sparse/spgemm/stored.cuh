// A factor's values as the numeric product reads them: in the matrix's precision, or in FP16.
#pragma once
#include <cfloat>
#include <cuda_fp16.h>
#include <type_traits>

namespace sparse {

using half_bits = unsigned short;

// Below the least, FP16 loses one digit after another. From the limit on, it rounds to infinity.
constexpr double least_half = 0x1p-14, half_limit = 65520;

// Whether a Tensor Core may have the value.
template <class Stored> __device__ bool fits(double value) {
    if constexpr (std::is_same_v<Stored, half_bits>)
        return value == 0 || (fabs(value) >= least_half && fabs(value) < half_limit);
    else
        return fabs(value) <= DBL_MAX;
}

// Never minus zero, which marks padding.
template <class Stored, class T> __device__ Stored store_as(T value) {
    if constexpr (std::is_same_v<Stored, half_bits>)
        return __half_as_ushort(__double2half(value));
    else
        return value == 0 ? Stored(0) : value;
}

} // namespace sparse
