// The two Tensor Core instructions. The whole warp calls them, and lane 4g + t holds C(g, 2t) and C(g, 2t + 1).
#pragma once

namespace sparse {

// 8 by 4 times 4 by 8. The lane gives A(g, t) and B(t, g).
__device__ inline void mma_fp64(double (&sums)[2], [[maybe_unused]] double left, [[maybe_unused]] double right) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(sums[0]), "+d"(sums[1])
                 : "d"(left), "d"(right));
#else
    sums[0] = sums[1] = NAN; // never launched: see check_tensor_cores
#endif
}

// 8 by 16 times 16 by 8, as the upper half of the instruction's 16 rows. A word holds two FP16 numbers, and word i of
// the lane gives A(g, k), A(g, k + 1) or B(k, g), B(k + 1, g) for k = 8i + 2t.
__device__ inline void mma_fp16(float (&sums)[2], [[maybe_unused]] const unsigned (&left)[2],
                                [[maybe_unused]] const unsigned (&right)[2]) {
#if __CUDA_ARCH__ >= 800
    float unused[2] = {};
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %8, %5, %8}, {%6, %7}, "
                 "{%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(unused[0]), "+f"(unused[1])
                 : "r"(left[0]), "r"(left[1]), "r"(right[0]), "r"(right[1]), "r"(0));
#else
    sums[0] = sums[1] = NAN;
#endif
}

} // namespace sparse
