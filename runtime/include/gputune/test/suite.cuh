// ---- The whole run: its options, its order, and what it prints. ----
namespace gputune_test {

class Suite {
  public:
    Suite(int argc, char **argv) {
        for (int index = 1; index < argc; index += 2)
            if (index + 1 == argc || !read_option(argv[index], argv[index + 1]))
                refuse_options(argv[0]);
        setvbuf(stdout, nullptr, _IOLBF, 0);
    }

    bool begin_kernel(const char *name) {
        if (!only_kernel.empty() && only_kernel != name)
            return false;
        kernel = name;
        failures_before_kernel = failures;
        try {
            gpu = gpu.name.empty() ? select_gpu(device) : gpu;
        } catch (const TestFailure &failure) {
            label = "GPU";
            record("broken", failure.message);
            print_wrapped(stderr, "", failure.message);
            exit(1);
        }
        if (only_phase != "tuning")
            printf("%s on %s, whose peak is %.0f GB/s\n", name, gpu.name.c_str(), gpu.peak_bytes_per_second / 1e9);
        return true;
    }

    template <class Function, class... Sizes> void run_size(const char *sizes, Function function, Sizes... values) {
        if (only_phase != "tuning")
            run_case(sizes, Purpose::listed, [&](Test &test) { function(test, values...); });
    }

    template <class Function, class... Sizes>
    void run_awkward_size(const char *sizes, Function function, Sizes... values) {
        if (only_phase != "tuning")
            run_case(sizes, Purpose::awkward, [&](Test &test) { function(test, values...); });
    }

    // Only a kernel that is right as written can judge its variants.
    template <class Function, class... Sizes> void tune_size(const char *sizes, Function function, Sizes... values) {
        if ((only_phase.empty() || only_phase == "tuning") && failures == failures_before_kernel)
            run_case(std::string("tuning ") + sizes, Purpose::tuning, [&](Test &test) { function(test, values...); });
    }

    int exit_status() const {
        if (kernel.empty())
            fprintf(stderr, "There is no test of a kernel named %s.\n", only_kernel.c_str());
        return failures || kernel.empty();
    }

  private:
    enum class Purpose { listed, awkward, tuning };
    std::string only_kernel, only_phase, kernel, label;
    int device = 0, timeout_seconds = 20, failures = 0, failures_before_kernel = 0;
    FILE *records = nullptr;
    GpuFacts gpu;
    std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();

    bool read_option(const std::string &option, const char *value) {
        if (option == "--kernel" || option == "--only")
            (option == "--only" ? only_phase : only_kernel) = value;
        else if (option == "--device" || option == "--timeout")
            (option == "--device" ? device : timeout_seconds) = atoi(value);
        else
            return option == "--records" && (records = fopen(value, "w"));
        return option != "--only" || only_phase == "tests" || only_phase == "tuning" || only_phase == "launches";
    }

    static void refuse_options(const char *program) {
        fprintf(stderr,
                "usage: %s [--kernel NAME] [--only tests|tuning|launches] [--device N] [--timeout SECONDS] "
                "[--records FILE]\n",
                program);
        exit(2);
    }

    static void print_wrapped(FILE *out, const char *indent, const std::string &text) {
        size_t width = 80 - strlen(indent);
        for (size_t begin = 0, end; begin < text.size(); begin = end + 1) {
            end = text.size() - begin <= width ? text.size() : text.rfind(' ', begin + width);
            if (end == std::string::npos || end <= begin)
                end = std::min(text.find(' ', begin), text.size());
            fprintf(out, "%s%s\n", indent, text.substr(begin, end - begin).c_str());
        }
    }

    // One line for gputune run to read.
    void record(const char *verdict, const std::string &message) {
        std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - began;
        if (!records)
            return;
        fprintf(records, "%s\t%s\t%s\t%.3f\t%s\n", verdict, kernel.c_str(), label.c_str(), seconds.count(),
                message.c_str() + strspn(message.c_str(), " "));
        fflush(records);
    }

    void tell(const char *verdict, const std::string &message) {
        printf("  %-22s %s %s\n", label.c_str(), verdict, message.c_str());
        record(verdict, message);
    }

    void fail(const std::string &message) {
        failures++;
        printf("  %-22s FAILED\n", label.c_str());
        print_wrapped(stdout, "    ", message);
        record("FAILED", message);
    }

    // A kernel cannot be stopped, except by ending its process.
    void end_at_deadline(int seconds) {
        fail(format_text("The kernel is still running after %d s. Does a loop never end, or do only some threads reach "
                         "a __syncthreads()? If it is only slow, raise --timeout.",
                         seconds));
        std::_Exit(1);
    }

    void run_case(const std::string &name, Purpose purpose, const std::function<void(Test &)> &body) {
        label = name;
        began = std::chrono::steady_clock::now();
        if (failures && cudaDeviceSynchronize() != cudaSuccess)
            return tell("skipped", "after a fault, CUDA needs a new process");
        record("begun", "");
        Test test;
        test.gpu = gpu;
        test.is_awkward = purpose == Purpose::awkward;
        test.is_tuning = purpose == Purpose::tuning;
        test.is_sanitized = only_phase == "launches";
        test.timeout_seconds = timeout_seconds * (test.is_sanitized ? 30 : 1);
        test.on_timeout = [&] { end_at_deadline(test.timeout_seconds); };
        try {
            body(test);
            tell("ok", test.summary);
        } catch (const UnmetRequirement &unmet) {
            if (test.is_awkward)
                tell("skipped", "as it needs " + unmet.condition);
            else
                fail("The kernel as written does not meet require(" + unmet.condition + ") at this size.");
        } catch (const TestFailure &failure) {
            fail(failure.message);
            cudaGetLastError(); // which clears an error that can be recovered from
        } catch (const std::bad_alloc &) {
            fail("The host has too little memory for the arrays. Try a smaller size.");
        }
    }
};

} // namespace gputune_test
