#pragma once

#define WIDTH 1
#if WIDTH == 1
typedef float packet;
#elif WIDTH == 2
typedef float2 packet;
#else
typedef float4 packet;
#endif

struct affine {
    float scale, shift;
};

__device__ inline void apply(affine f, packet &value) {
    float *lanes = reinterpret_cast<float *>(&value);
#if __CUDA_ARCH__ >= 700
    for (int k = 0; k < WIDTH; k++)
        lanes[k] = f.scale * lanes[k] + f.shift;
#else
    lanes[0] = -1;
#endif
}

extern "C" __global__ void transform(const float *in, float *out, affine f) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    packet value = reinterpret_cast<const packet *>(in)[i];
    apply(f, value);
    reinterpret_cast<packet *>(out)[i] = value;
}
