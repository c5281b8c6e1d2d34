// The kernels that the model of blocks learns from. Each is right for any block, and has a thread for each of n items.
#pragma once

// Every array has room for four floats an item. In two dimensions, n is the square of `side`.
struct arguments {
    const float *__restrict__ a, *__restrict__ b;
    float *__restrict__ out;
    int n, side;
};

#define KERNEL(name) extern "C" __global__ void name(arguments given)
#define FOR_ITEM                                                                                                       \
    const auto [a, b, out, n, side] = given;                                                                           \
    if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n)
#define FOR_PIXEL                                                                                                      \
    const auto [a, b, out, n, side] = given;                                                                           \
    if (int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y; x < side && y < side)

static __device__ unsigned scramble(unsigned number) {
    number = (number ^ number >> 15) * 2654435761U;
    return (number ^ number >> 13) * 2246822519U;
}

static __device__ float own_or_zero(const arguments &given) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    return i < given.n ? given.a[i] : 0;
}

static __device__ float warp_sum(float value) {
    for (int gap = 16; gap; gap /= 2)
        value += __shfl_xor_sync(~0U, value, gap);
    return value;
}

// Streams.
KERNEL(constant) {
    FOR_ITEM out[i] = 1;
}
KERNEL(triad) {
    FOR_ITEM out[i] = a[i] + 3 * b[i];
}
KERNEL(wide_copy) {
    FOR_ITEM((float4 *)out)[i] = ((const float4 *)a)[i];
}
KERNEL(double_scale) {
    FOR_ITEM((double *)out)[i] = 3 * ((const double *)a)[i];
}
KERNEL(structs) {
    FOR_ITEM out[i] = a[3 * i] * b[3 * i] + a[3 * i + 1] * b[3 * i + 1] + a[3 * i + 2] * b[3 * i + 2];
}
KERNEL(filter) {
    FOR_ITEM {
        float sum = 0;
        for (int tap = 0; tap < 31; tap++)
            sum += a[i + tap] * b[tap];
        out[i] = sum;
    }
}

// Irregular accesses.
KERNEL(gather) {
    FOR_ITEM out[i] = a[__umulhi(scramble(i), n)];
}
KERNEL(scatter_add) {
    FOR_ITEM atomicAdd(&out[scramble(i) % 8192], a[i]);
}
KERNEL(chase) {
    FOR_ITEM {
        unsigned at = i;
        for (int hop = 0; hop < 6; hop++)
            at = __umulhi(scramble(at + int(a[at])), n);
        out[i] = at;
    }
}
KERNEL(bisect) {
    FOR_ITEM {
        int low = 0, wanted = __umulhi(scramble(i), n);
        for (int high = n; high - low > 1;) {
            int middle = (low + high) / 2;
            (a[middle] + middle > wanted ? high : low) = middle;
        }
        out[i] = low;
    }
}

// Arithmetic.
template <class Real> static __device__ Real polynomial(Real x) {
    Real sum = 1;
    for (int term = 0; term < 200; term++)
        sum = sum * x + term;
    return sum;
}
KERNEL(single_polynomial) {
    FOR_ITEM out[i] = polynomial(a[i] / 8);
}
KERNEL(double_polynomial) {
    FOR_ITEM out[i] = polynomial(a[i] / 8.0);
}
KERNEL(option_price) {
    FOR_ITEM {
        float root = sqrtf(b[i]), distance = (logf(a[i] / 4) + 0.07F * b[i]) / (0.3F * root);
        out[i] = a[i] * normcdff(distance) - 4 * expf(-0.02F * b[i]) * normcdff(distance - 0.3F * root);
    }
}
KERNEL(double_functions) {
    FOR_ITEM out[i] = pow(double(a[i]), 1.7) * sin(double(b[i])) + lgamma(double(a[i]));
}
KERNEL(hashing) {
    FOR_ITEM {
        unsigned state = i;
        for (int round = 0; round < 64; round++)
            state = scramble(state + round);
        out[i] = state;
    }
}

// Many registers.
template <int Count> static __device__ float stirred(float seed, int rounds) {
    float state[Count], sum = 0;
#pragma unroll
    for (int k = 0; k < Count; k++)
        state[k] = seed + k;
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int k = 0; k < Count; k++)
            state[k] = state[k] * 0.5F + state[(k + 7) % Count];
#pragma unroll
    for (int k = 0; k < Count; k++)
        sum += state[k];
    return sum;
}
KERNEL(state_32) {
    FOR_ITEM out[i] = stirred<32>(a[i], 4 + (n < 0));
}
KERNEL(state_72) {
    FOR_ITEM out[i] = stirred<72>(a[i], 4 + (n < 0));
}
KERNEL(state_140) {
    FOR_ITEM out[i] = stirred<140>(a[i], 4 + (n < 0));
}
KERNEL(local_table) {
    FOR_ITEM {
        float table[32] = {};
        for (int k = 0; k < 16; k++)
            table[scramble(i + k) % 32] += a[i];
        out[i] = table[i % 32];
    }
}

// Uneven work.
KERNEL(collatz) {
    FOR_ITEM {
        int steps = 0;
        for (unsigned long long value = i + 1; value > 1; steps++)
            value = value % 2 ? 3 * value + 1 : value / 2;
        out[i] = steps;
    }
}
KERNEL(ragged_rows) {
    FOR_ITEM {
        float sum = 0;
        for (int k = 0, length = scramble(i) % 512 ? 3 : 400; k < length; k++)
            sum += a[i + k] * b[(i + 97 * k) % n];
        out[i] = sum;
    }
}

// Threads that work together.
KERNEL(warp_total) {
    float sum = warp_sum(own_or_zero(given));
    if (threadIdx.x % 32 == 0)
        atomicAdd(&given.out[blockIdx.x % 256], sum);
}
KERNEL(block_total) {
    __shared__ float parts[32];
    parts[threadIdx.x / 32] = warp_sum(own_or_zero(given));
    __syncthreads();
    float sum = warp_sum(threadIdx.x < blockDim.x / 32 ? parts[threadIdx.x] : 0);
    if (threadIdx.x == 0)
        atomicAdd(given.out, sum);
}
KERNEL(tree_maximum) {
    __shared__ float parts[1024];
    parts[threadIdx.x] = own_or_zero(given);
    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        __syncthreads();
        if (int at = 2 * gap * threadIdx.x; at + gap < blockDim.x)
            parts[at] = fmaxf(parts[at], parts[at + gap]);
    }
    if (threadIdx.x == 0)
        atomicMax((int *)given.out + blockIdx.x % 64, int(parts[0]));
}
KERNEL(shared_bins) {
    __shared__ int bins[256];
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x)
        bins[bin] = 0;
    __syncthreads();
    atomicAdd(&bins[scramble(threadIdx.x + int(own_or_zero(given))) % 256], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x)
        atomicAdd((int *)given.out + bin, bins[bin]);
}
template <int Entries> static __device__ const float *shared_copy(const float *table) {
    __shared__ float copy[Entries];
    for (int entry = threadIdx.x; entry < Entries; entry += blockDim.x)
        copy[entry] = table[entry];
    __syncthreads();
    return copy;
}
KERNEL(shared_lookup) {
    const float *table = shared_copy<4096>(given.b);
    FOR_ITEM out[i] = table[scramble(i + int(a[i])) % 4096];
}
KERNEL(nearest_centre) {
    const float *centres = shared_copy<128>(given.b);
    FOR_ITEM {
        float least = 1e9F, x = a[2 * i], y = a[2 * i + 1];
        for (int k = 0; k < 128; k += 2)
            least = fminf(least, (x - centres[k]) * (x - centres[k]) + (y - centres[k + 1]) * (y - centres[k + 1]));
        out[i] = least;
    }
}
KERNEL(tiled_potential) {
    __shared__ float tile[1024];
    float own = own_or_zero(given), sum = 0;
    for (int first = 0; first < 1024; first += blockDim.x) {
        __syncthreads();
        tile[threadIdx.x] = given.b[first + threadIdx.x];
        __syncthreads();
        for (int j = 0, count = min(blockDim.x, 1024 - first); j < count; j++)
            sum += rsqrtf((tile[j] - own) * (tile[j] - own) + 1);
    }
    FOR_ITEM out[i] = sum;
}

// Two dimensions.
KERNEL(outer_product) {
    FOR_PIXEL out[y * side + x] = a[x] * b[y];
}
KERNEL(transpose) {
    FOR_PIXEL out[x * side + y] = a[y * side + x];
}
KERNEL(by_columns) {
    FOR_PIXEL out[x * side + y] = a[x * side + y] + b[x * side + y];
}
KERNEL(halve) {
    FOR_PIXEL out[y * side + x] = a[4 * y * side + 2 * x] + a[(4 * y + 2) * side + 2 * x + 1];
}
KERNEL(laplacian) {
    FOR_PIXEL {
        const float *at = a + (y + 1) * side + x + 1;
        out[y * side + x] = at[-1] + at[1] + at[-side] + at[side] - 4 * *at;
    }
}
KERNEL(box_blur) {
    FOR_PIXEL {
        float sum = 0;
        for (int down = 0; down < 7; down++)
            for (int across = 0; across < 7; across++)
                sum += a[(y + down) * side + x + across];
        out[y * side + x] = sum;
    }
}
KERNEL(rotate) {
    FOR_PIXEL out[y * side + x] = a[int(0.6F * x + 0.8F * y) * side + int(0.8F * x + 0.6F * (side - y))];
}
KERNEL(thin_product) {
    FOR_PIXEL {
        float sum = 0;
        for (int k = 0; k < 64; k++)
            sum += a[y * 64 + k] * b[k * side + x];
        out[y * side + x] = sum;
    }
}
KERNEL(julia) {
    FOR_PIXEL {
        int step = 0;
        for (float real = 3.0F * x / side - 1.5F, imaginary = 3.0F * y / side - 1.5F;
             step < 300 && real * real + imaginary * imaginary < 4; step++) {
            float next = real * real - imaginary * imaginary - 0.8F;
            imaginary = 2 * real * imaginary + 0.156F;
            real = next;
        }
        out[y * side + x] = step;
    }
}
KERNEL(ripples) {
    FOR_PIXEL {
        float sum = 0;
        for (int source = 0; source < 8; source++)
            sum += sinf(hypotf(x - 40 * a[source], y - 40 * b[source]) / 20);
        out[y * side + x] = sum;
    }
}
