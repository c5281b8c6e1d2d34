// ---- The checks. Each launches the kernel again with one thing changed, and sees what changes with it. ----
namespace gputune_test {

inline void Test::restore_arrays() {
    for (const TestArray &array : arrays)
        if (array.role != Role::read_only)
            array.upload(array.on_gpu(), array.start.data(), array.bytes());
}

inline void Test::check_guard(const TestArray &array, GuardSide side) {
    const ByteBuffer &guard = array.guards[side];
    ByteBuffer found = array.download(array.guard_on_gpu(side), guard.size());
    if (found == guard)
        return;
    ElementSet written;
    long long count = guard.size() / array.element.bytes, first = side == guard_before ? -count : array.length;
    for (long long index = 0; index < count; index++)
        if (!array.is_same_at(found, guard, index))
            written.add(first + index);
    throw TestFailure{describe_stray_write(array, written, shape)};
}

inline void Test::run_once() {
    restore_arrays();
    for (const TestArray &array : arrays)
        for (GuardSide side : {guard_before, guard_after})
            array.upload(array.guard_on_gpu(side), array.guards[side].data(), array.guards[side].size());
    LaunchDeadline deadline(timeout_seconds, on_timeout);
    launch();
    // A launch returns no code. One call says whether it began, and the next waits for it and says how it ended.
    check_call(cudaGetLastError(), "Starting the kernel");
    check_call(cudaDeviceSynchronize(), "Running the kernel");
    for (const TestArray &array : arrays)
        for (GuardSide side : {guard_before, guard_after})
            check_guard(array, side);
}

inline Mismatch Test::compare_with(const TestArray &array, const ByteBuffer &wanted) {
    return compare_results(array, array.download(array.on_gpu(), array.bytes()), wanted, tolerance);
}

// With the first launch's results.
inline Mismatch Test::rerun_and_compare() {
    run_once();
    for (const TestArray &array : arrays)
        if (Mismatch mismatch = array.role == Role::read_only ? Mismatch() : compare_with(array, array.result))
            return mismatch;
    return {};
}

inline void Test::check_reads() {
    for (TestArray &array : arrays)
        for (GuardSide side : {guard_before, guard_after})
            array.fill_guard(side, true);
    if (!rerun_and_compare())
        return;
    // The guards get their first pattern back one at a time, until the result is the first one again.
    Mismatch mismatch = rerun_and_compare();
    for (TestArray &array : arrays) {
        for (GuardSide side : {guard_before, guard_after}) {
            array.fill_guard(side, false);
            Mismatch rest = rerun_and_compare();
            if (mismatch && !rest)
                throw TestFailure{describe_stray_read(mismatch, array, side)};
            mismatch = rest ? rest : mismatch;
        }
    }
    throw TestFailure{mismatch ? describe_race(mismatch, uses_shared_memory)
                               : "The result varies between runs on the same input, now and then. That is a race."};
}

inline void Test::check_launch(dim3 grid, dim3 block, std::function<void()> start_kernel) {
    shape = {grid, block};
    launch = start_kernel;
    if (!describe_bad_shape(shape).empty())
        throw TestFailure{describe_bad_shape(shape)};
    run_once();
    if (is_sanitized)
        return;
    for (TestArray &array : arrays) {
        array.result = array.download(array.on_gpu(), array.bytes());
        if (array.role == Role::read_only && array.result != array.start)
            throw TestFailure{"The kernel changes '" + array.name +
                              "', which it takes as const: through a cast, or by " +
                              "writing far out of bounds of another array."};
    }
    for (int repeat = 0; repeat < 4; repeat++)
        if (Mismatch mismatch = rerun_and_compare())
            throw TestFailure{describe_race(mismatch, uses_shared_memory)};
    check_reads();
}

// A launch from other contents tells an element that is left alone from one that is written with what it held. It
// also tells an output from an array that is updated, where leaving some alone is no mistake. Returns whether the
// kernel writes to the array.
inline bool Test::check_coverage(TestArray &array) {
    ByteBuffer other_start = array.start;
    array.fill_as_usual(other_start, true);
    array.start.swap(other_start);
    run_once();
    array.start.swap(other_start);
    ByteBuffer other_result = array.download(array.on_gpu(), array.bytes());
    ElementSet unwritten;
    size_t written = 0;
    bool is_read = false, has_expectation = !array.expected.empty();
    for (size_t index = 0; index < array.length; index++) {
        if (!array.is_same_at(array.result, array.start, index) ||
            !array.is_same_at(other_result, other_start, index)) {
            written++;
            is_read |= !array.is_same_at(array.result, other_result, index);
        } else if (array.is_result_at(index) &&
                   !(has_expectation && array.is_same_at(array.expected, array.start, index))) {
            unwritten.add(index);
        }
    }
    bool is_output = has_expectation || !array.result_parts.empty() || written;
    if (unwritten.count && is_output && !is_read)
        throw TestFailure{describe_unwritten(array, unwritten, shape)};
    moved_bytes += written ? double(written) * array.element.bytes * (1 + is_read) : array.bytes();
    return written;
}

inline void Test::check_values(TestArray &array) {
    Mismatch mismatch = compare_results(array, array.result, array.expected, tolerance);
    if (!mismatch)
        return;
    if (array.role == Role::writable) {
        std::fill(array.start.begin(), array.start.end(), 0);
        run_once();
        if (!compare_with(array, array.expected))
            throw TestFailure{describe_uninitialised(mismatch)};
    }
    const char *suspicion = uses_shared_memory ? " --sanitize can tell whether a __syncthreads() is missing." : "";
    std::string rounding = describe_rounding(mismatch);
    throw TestFailure{describe_wrong(mismatch) + (rounding.empty() ? suspicion : rounding)};
}

inline void Test::check_results() {
    if (is_sanitized)
        return;
    bool writes = false, has_expectation = false;
    for (TestArray &array : arrays) {
        bool has_changed = array.result != array.start;
        if (array.role == Role::writable)
            has_changed = check_coverage(array);
        else
            moved_bytes += double(array.bytes()) * (1 + has_changed);
        writes |= has_changed;
        has_expectation |= !array.expected.empty();
    }
    for (TestArray &array : arrays)
        if (!array.expected.empty())
            check_values(array);
    if (!writes && !has_expectation && !is_awkward && !arrays.empty())
        throw TestFailure{
            "The kernel changes none of its arrays, so the test shows nothing. Is the condition that guards "
            "its write ever true? Random contents are not negative unless you ask, as with random(-1, 1)."};
    summary = has_expectation ? "" : ", values unchecked";
}

inline void Test::measure() {
    if (is_sanitized)
        return;
    LaunchTimer timer(gpu);
    std::vector<double> samples(7);
    for (double &seconds : samples) {
        restore_arrays();
        LaunchDeadline deadline(timeout_seconds, on_timeout);
        seconds = timer.seconds_of(launch);
    }
    std::sort(samples.begin(), samples.end());
    double median = samples[samples.size() / 2], bytes_per_second = moved_bytes / median;
    summary = format_text("%9s %8.1f GB/s %5.1f%% of peak%s", time_text(median).c_str(), bytes_per_second / 1e9,
                          100 * bytes_per_second / gpu.peak_bytes_per_second, summary.c_str());
}

} // namespace gputune_test
