// GPU memory, straight from the driver or from a pool.
#pragma once
#include "gpu/failure.cuh"
#include <algorithm>
#include <vector>

namespace sparse {

// Keeps what is freed for the next allocation, and so takes microseconds where cudaMalloc takes milliseconds. Its
// memory is for work on the default stream.
class pool {
  public:
    pool();
    pool(const pool &) = delete;
    ~pool();

    void *take(size_t bytes);
    void give_back(void *array, size_t bytes);
    // How much more it could give now. Asking takes the driver some time.
    size_t room() const;
    // Returns to the driver what is not in use.
    void trim();

    size_t capacity = 0, used = 0, most_used = 0;

  private:
    cudaMemPool_t handle = nullptr;
};

// GPU arrays that are freed together.
class storage {
  public:
    explicit storage(pool *from = nullptr) : source(from) {}
    storage(const storage &) = delete;
    storage &operator=(const storage &) = delete;
    ~storage() {
        for (allocation each : arrays) {
            if (source)
                source->give_back(each.address, each.bytes);
            else
                cudaFree(each.address);
        }
    }

    // Never null, which cuSPARSE refuses even for an empty array.
    template <class T> T *allocate(size_t count) {
        size_t size = (count ? count : 1) * sizeof(T);
        void *array = nullptr;
        arrays.reserve(arrays.size() + 1);
        if (source)
            array = source->take(size);
        else
            check(cudaMalloc(&array, size));
        arrays.push_back({array, size});
        total_bytes += size;
        return static_cast<T *>(array);
    }

    template <class T> T *copy(const T *from, size_t count) {
        T *array = allocate<T>(count);
        if (count)
            check(cudaMemcpy(array, from, count * sizeof(T), cudaMemcpyDefault));
        return array;
    }

    size_t bytes() const {
        return total_bytes;
    }

    pool *const source; // null for the driver

  private:
    struct allocation {
        void *address;
        size_t bytes;
    };
    std::vector<allocation> arrays;
    size_t total_bytes = 0;
};

} // namespace sparse
