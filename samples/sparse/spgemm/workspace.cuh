// What products share, because making it for each would cost more than a small product does.
#pragma once
#include "gpu/library.cuh"
#include "gpu/storage.cuh"
#include "spgemm.h"
#include <memory>

namespace sparse {

// Times stages by events, so that the host need not wait between them.
class stopwatch {
  public:
    stopwatch() = default;
    stopwatch(const stopwatch &) = delete;
    ~stopwatch();

    void start();
    // The time since the start or the last mark belongs to this stage.
    void mark(spgemm_stage stage);
    // Waits for the last mark.
    void read(double (&stage_us)[SPGEMM_STAGE_COUNT]);

  private:
    void record();
    std::vector<cudaEvent_t> events;
    std::vector<spgemm_stage> stages;
};

class workspace {
  public:
    ~workspace();
    cusparseHandle_t library();

    pool memory;
    stopwatch watch;

  private:
    cusparseHandle_t handle = nullptr;
};

} // namespace sparse

struct spgemm_workspace {
    std::shared_ptr<sparse::workspace> shared; // with its products
};
