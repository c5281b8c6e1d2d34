// The Tensor Core instructions, from the layouts of their registers.
#pragma once
#include <cuda_fp16.h>

namespace sparse {

template <class T> void from_all_lanes(T (&all)[fake_warps::lanes], T own) {
    const unsigned long long *offers = fake_warps::exchange(own);
    for (unsigned lane = 0; lane < fake_warps::lanes; lane++)
        memcpy(&all[lane], &offers[lane], sizeof own);
}

// Lanes 4g to 4g + 3 hold row g of A, and column g of B.
template <class Sum, class T, class Multiply>
void multiply_across_lanes(Sum (&sums)[2], T left, T right, Multiply multiply) {
    T lefts[fake_warps::lanes], rights[fake_warps::lanes];
    unsigned g = threadIdx.x % fake_warps::lanes / 4, t = threadIdx.x % 4;
    from_all_lanes(lefts, left);
    from_all_lanes(rights, right);
    for (unsigned item = 0; item < 2; item++)
        for (unsigned inner = 0; inner < 4; inner++)
            sums[item] += multiply(lefts[4 * g + inner], rights[4 * (2 * t + item) + inner]);
}

inline void mma_fp64(double (&sums)[2], double left, double right) {
    multiply_across_lanes(sums, left, right, std::multiplies<double>());
}

inline void mma_fp16(float (&sums)[2], const unsigned (&left)[2], const unsigned (&right)[2]) {
    auto number = [](unsigned bits) { return __half2float(__ushort_as_half(bits & 0xffff)); };
    for (int word = 0; word < 2; word++)
        multiply_across_lanes(sums, left[word], right[word], [=](unsigned first, unsigned second) {
            return number(first) * number(second) + number(first >> 16) * number(second >> 16);
        });
}

} // namespace sparse
