// ---- Timing. A launch returns at once, so the GPU itself notes the time, at an event before it and one after. ----
namespace gputune_test {

class LaunchTimer {
  public:
    explicit LaunchTimer(const GpuFacts &gpu) : filler_bytes(2 * gpu.cache_bytes) {
        filler.allocate(filler_bytes, "emptying the cache");
        for (cudaEvent_t &event : events)
            check_call(cudaEventCreate(&event), "Creating an event");
    }

    ~LaunchTimer() {
        for (cudaEvent_t event : events)
            cudaEventDestroy(event);
    }

    double seconds_of(const std::function<void()> &launch) {
        // This drives the arrays out of the cache, and keeps the GPU busy until the launch is queued behind it.
        check_call(cudaMemsetAsync(filler.address, 0, filler_bytes), "Emptying the cache");
        check_call(cudaEventRecord(events[0]), "Recording an event");
        launch();
        check_call(cudaGetLastError(), "Starting the kernel");
        check_call(cudaEventRecord(events[1]), "Recording an event");
        check_call(cudaEventSynchronize(events[1]), "Running the kernel");
        float milliseconds = 0;
        check_call(cudaEventElapsedTime(&milliseconds, events[0], events[1]), "Reading the time");
        return milliseconds / 1e3;
    }

  private:
    size_t filler_bytes;
    GpuMemory filler;
    cudaEvent_t events[2] = {};
};

inline std::string time_text(double seconds) {
    return seconds < 1e-3 ? format_text("%.1f us", 1e6 * seconds)
           : seconds < 1  ? format_text("%.2f ms", 1e3 * seconds)
                          : format_text("%.2f s", seconds);
}

// Calls `on_expiry` from a thread of its own, if it still exists once the seconds have passed.
class LaunchDeadline {
  public:
    LaunchDeadline(int seconds, const std::function<void()> &on_expiry) {
        watcher = std::thread([this, seconds, on_expiry] {
            std::unique_lock<std::mutex> lock(mutex);
            if (!ended.wait_for(lock, std::chrono::seconds(seconds), [this] { return has_ended; }))
                on_expiry();
        });
    }

    ~LaunchDeadline() {
        mutex.lock();
        has_ended = true;
        mutex.unlock();
        ended.notify_one();
        watcher.join();
    }

  private:
    std::mutex mutex;
    std::condition_variable ended;
    bool has_ended = false;
    std::thread watcher;
};

} // namespace gputune_test
