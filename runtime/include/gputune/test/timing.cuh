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

// While this exists, SIGALRM comes once the seconds have passed.
struct LaunchDeadline {
    explicit LaunchDeadline(unsigned seconds) {
        alarm(seconds);
    }

    ~LaunchDeadline() {
        alarm(0);
    }
};

} // namespace gputune_test
