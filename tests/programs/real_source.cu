// Source as it is found, at sites that only a real GPU can run. Prints how many results are right.
#include "harness.h"
#include <cooperative_groups.h>
#include <thread>

#define WIDTH 1

namespace shapes {
template <class T, int Lanes> struct alignas(Lanes * sizeof(T)) packet { T lanes[Lanes]; };

template <class T> __global__ void scale(T *data, T factor) {
    using wide = packet<T, WIDTH>;
    wide values = reinterpret_cast<wide *>(data)[thread_index()];
    for (T &value : values.lanes)
        value *= factor;
    reinterpret_cast<wide *>(data)[thread_index()] = values;
}

class scaler {
    int count;

  public:
    explicit scaler(int elements) : count(elements) {}

    template <class T> void twice(T *data) const {
#pragma gputune param(WIDTH: 2, 4)
        scale<<<count / WIDTH / 64, 64>>>(data, T(2));
    }
};
} // namespace shapes

template <class Work> __global__ void for_each(int count, Work work) {
    if (thread_index() < count)
        work(thread_index());
}

__global__ void twice(float *data, int count) {
    for (int i = thread_index(); i < count; i += gridDim.x * blockDim.x)
        data[i] *= 2;
}

// Each thread finishes what another began.
__global__ void twice_in_two_steps(float *data, int count) {
    for (int i = thread_index(); i < count; i += gridDim.x * blockDim.x)
        data[i] *= 4;
    cooperative_groups::this_grid().sync();
    for (int i = thread_index(); i < count; i += gridDim.x * blockDim.x)
        data[count - 1 - i] /= 2;
}

constexpr int count = 1 << 20;

static void with_device_lambda(float *data) {
    int threads = 32;
#pragma gputune param(threads: 128, 256)
    for_each<<<count / threads, threads>>>(count, [=] __device__(int i) { data[i] *= 2; });
}

static void with_lambda_in_region(float *data) {
#pragma gputune param(WIDTH: 2, 4)
    {
        auto work = [=] __device__(int i) {
            for (int k = 0; k < WIDTH; k++)
                data[i * WIDTH + k] *= 2;
        };
        for_each<<<count / WIDTH / 128, 128>>>(count / WIDTH, work);
    }
}

#pragma gputune param(threads: 128, 256, 2048)
static cudaError_t with_configuration(float *data, cudaStream_t stream) {
    int threads = 32;
    cudaLaunchConfig_t configuration = {};
    configuration.gridDim = 256, configuration.blockDim = threads, configuration.stream = stream;
    return cudaLaunchKernelEx(&configuration, twice, data, count);
}

static void with_cooperation(float *data) {
    int blocks = 4, size = count;
    void *arguments[] = {&data, &size};
#pragma gputune param(blocks: 16, 64, 1000000)
    require_success(cudaLaunchCooperativeKernel((void *)twice_in_two_steps, blocks, 256, arguments));
}

static void with_two_streams(float *data, cudaStream_t first, cudaStream_t second) {
    int parts = 64;
#pragma gputune param(parts: 2, 8)
    for (int part = 0; part < parts; part++)
        twice<<<64, 256, 0, part % 2 ? first : second>>>(data + count / parts * part, count / parts);
}

template <class T, class Work> static int is_doubled(T *data, Work work) {
    require_success(cudaMemcpy(data, counting<T>(count).data(), count * sizeof(T), cudaMemcpyDefault));
    require_success(cudaDeviceSynchronize());
    work(data);
    std::vector<T> result(count);
    require_success(cudaDeviceSynchronize());
    require_success(cudaGetLastError());
    require_success(cudaMemcpy(result.data(), data, count * sizeof(T), cudaMemcpyDefault));
    for (int i = 0; i < count; i++)
        if (result[i] != T(2 * (i + 1)))
            return 0;
    return 1;
}

int main() {
    float *plain, *pooled, *managed, *pinned;
    cudaStream_t first, second;
    require_success(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
    require_success(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    require_success(cudaMalloc(&plain, count * sizeof(float)));
    require_success(cudaMallocAsync(&pooled, count * sizeof(float), first));
    require_success(cudaMallocManaged(&managed, count * sizeof(float)));
    require_success(cudaMallocHost(&pinned, count * sizeof(float)));
    require_success(cudaStreamSynchronize(first));

    int right = is_doubled(to_device(counting<double>(count)), [](double *data) { shapes::scaler(count).twice(data); });
    right += is_doubled(plain, with_device_lambda);
    right += is_doubled(pinned, with_lambda_in_region);
    right += is_doubled(pooled, [&](float *data) { require_success(with_configuration(data, first)); });
    right += is_doubled(managed, with_cooperation);
    std::thread([&] {
        right += is_doubled(plain, [&](float *data) { with_two_streams(data, first, second); });
    }).join();
    printf("%d\n", right);
}
