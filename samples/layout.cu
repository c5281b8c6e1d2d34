// Particles as an array of structs or as a struct of arrays. A layout cannot be judged at one launch, because each
// gives other bytes. The region therefore holds the conversion there, all the steps and the conversion back.
#include "sample.h"

#define LAYOUT array_of_structs

enum field { position, velocity, field_count = 8 };

struct array_of_structs {
    static __device__ int index(int particle, int field, int) {
        return particle * field_count + field;
    }
};

struct struct_of_arrays {
    static __device__ int index(int particle, int field, int count) {
        return field * count + particle;
    }
};

template <class To, class From> __global__ void convert(float *to, const float *from, int count) {
    int particle = blockIdx.x * blockDim.x + threadIdx.x;
    for (int field = 0; particle < count && field < field_count; field++)
        to[To::index(particle, field, count)] = from[From::index(particle, field, count)];
}

__global__ void drift(float *state, int count, float step) {
    int particle = blockIdx.x * blockDim.x + threadIdx.x;
    if (particle < count)
        state[LAYOUT::index(particle, position, count)] += step * state[LAYOUT::index(particle, velocity, count)];
}

int main() {
    const int count = 2000003, steps = 32;
    const float step = 0.125F;
    std::vector<float> expected = random_values<float>(count * field_count, 1, 1);
    float *particles = to_device(expected), *state = to_device(expected);
    int threads = 128, blocks = (count + threads - 1) / threads;

#pragma gputune param(LAYOUT: array_of_structs, struct_of_arrays) param(threads: 128, 512)
#pragma gputune scratch(state) name(simulate)
    {
        convert<LAYOUT, array_of_structs><<<blocks, threads>>>(state, particles, count);
        for (int done = 0; done < steps; done++)
            drift<<<blocks, threads>>>(state, count, step);
        convert<array_of_structs, LAYOUT><<<blocks, threads>>>(particles, state, count);
    }

    for (int particle = 0; particle < count; particle++)
        expected[particle * field_count + position] += steps * step * expected[particle * field_count + velocity];
    return report(particles, expected, 1e-4);
}
