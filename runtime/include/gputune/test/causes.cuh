// ---- Causes. What a check found, and the mistake that usually lies behind it. ----
namespace gputune_test {

struct LaunchShape {
    dim3 grid, block;

    size_t block_threads() const {
        return size_t(block.x) * block.y * block.z;
    }

    size_t threads() const {
        return block_threads() * grid.x * grid.y * grid.z;
    }
};

// Empty if the shape is one that any GPU can start.
inline std::string describe_bad_shape(LaunchShape shape) {
    dim3 grid = shape.grid, block = shape.block;
    if (!shape.block_threads())
        return format_text("The block is empty (%u x %u x %u threads).", block.x, block.y, block.z);
    if (!shape.threads())
        return format_text("The grid is empty (%u x %u x %u blocks), because a division of integers rounds down. "
                           "Round up, as ceil_div(n, 256) does.",
                           grid.x, grid.y, grid.z);
    if (shape.block_threads() > 1024 || block.z > 64)
        return format_text("The block has too many threads (%u x %u x %u). It can have 1024 in all, and 64 along z; "
                           "use a smaller block, and more of them.",
                           block.x, block.y, block.z);
    if (grid.x > 0x7fffffff || grid.y > 65535 || grid.z > 65535)
        return format_text("The grid has too many blocks (%u x %u x %u). It can have 2147483647 along x, and 65535 "
                           "along y and z.",
                           grid.x, grid.y, grid.z);
    return "";
}

inline std::string describe_stray_write(const TestArray &array, ElementSet written, LaunchShape shape) {
    std::string finding =
        format_text("The kernel writes out of bounds: %s, where the length of '%s' is %zu. ",
                    array.name_elements(written.first, written.last).c_str(), array.name.c_str(), array.length);
    if (written.first < 0)
        return finding + "An index is negative; is it checked at the first element?";
    if (written.count == 1 && size_t(written.first) == array.length && shape.threads() != array.length + 1)
        return finding + "One element too far is usually a <= where < is meant, or an i + 1 that is not checked.";
    if (shape.threads() > array.length)
        return finding + format_text("The grid has %zu threads. Those beyond the data must do nothing, so the kernel "
                                     "needs a bounds check, such as if (i < n).",
                                     shape.threads());
    return finding + "Check the index, and the length that the test gives this array.";
}

inline std::string name_first(const Mismatch &mismatch) {
    return mismatch.array->name_elements(mismatch.elements.first, mismatch.elements.first);
}

inline std::string number_text(const Mismatch &mismatch, AnyNumber number) {
    const ElementFacts &element = mismatch.array->element;
    return format_text("%.*Lg", element.is_integer ? 20 : element.number_bytes == 8 ? 15 : 7, number);
}

inline std::string describe_rounding(const Mismatch &mismatch) {
    if (mismatch.array->element.is_integer || mismatch.largest_share > 50 * mismatch.array->element.usual_tolerance())
        return "";
    return format_text(" The largest relative error is only %.1g. If that is rounding, as in a long sum, allow it "
                       "with tolerance(%.1g).",
                       mismatch.largest_share, 4 * mismatch.largest_share);
}

inline std::string describe_race(const Mismatch &mismatch, bool uses_shared_memory) {
    return format_text("The result varies between runs on the same input: %s was %s, and then %s. That is a race. %s",
                       name_first(mismatch).c_str(), number_text(mismatch, mismatch.wanted).c_str(),
                       number_text(mismatch, mismatch.found).c_str(),
                       uses_shared_memory
                           ? "Is a __syncthreads() missing between writing shared memory and reading it? --sanitize "
                             "names the lines. Threads that update one place need atomicAdd() or the like."
                           : "Threads that update one place need atomicAdd() or the like, and no thread may read "
                             "what another writes in the same launch.") +
           describe_rounding(mismatch);
}

inline std::string describe_stray_read(const Mismatch &mismatch, const TestArray &source, GuardSide side) {
    return format_text("The kernel reads out of bounds: %s changes with what lies %s '%s', whose length is %zu. %s",
                       name_first(mismatch).c_str(), side == guard_before ? "before the start of" : "past the end of",
                       source.name.c_str(), source.length,
                       side == guard_before ? "An index is negative; is it checked at the first element?"
                                            : "Is a bounds check missing, or the test's length too short?");
}

inline std::string describe_unwritten(const TestArray &array, ElementSet unwritten, LaunchShape shape) {
    const char *name = array.name.c_str();
    size_t written = array.length - unwritten.count;
    std::string finding =
        format_text("The kernel leaves %zu of the %zu elements of '%s' unwritten: %s%s. ", unwritten.count,
                    array.length, name, size_t(unwritten.last - unwritten.first) >= unwritten.count ? "some of " : "",
                    array.name_elements(unwritten.first, unwritten.last).c_str());
    if (written == shape.block_threads() && shape.threads() > written)
        return finding + "It writes as many as one block has threads, so all blocks do the same work. Does the index "
                         "lack blockIdx.x * blockDim.x?";
    if (written == shape.threads())
        return finding + format_text("The grid has too few threads, only %zu. Round it up, as ceil_div(n, 256) does, "
                                     "or let each thread loop over several elements.",
                                     written);
    if (!array.expected.empty())
        return finding + "Check the index, and the condition that guards the write.";
    return finding + format_text("If that is meant, give '%s' a shorter length or contents of its own, as in "
                                 "array(%s[...]: 0), or name the written part with out(%s[first:count]).",
                                 name, name, name);
}

inline std::string describe_wrong(const Mismatch &mismatch) {
    return format_text("The result is wrong: %s is %s and should be %s; %zu of %zu elements differ.",
                       name_first(mismatch).c_str(), number_text(mismatch, mismatch.found).c_str(),
                       number_text(mismatch, mismatch.wanted).c_str(), mismatch.elements.count, mismatch.array->length);
}

inline std::string describe_uninitialised(const Mismatch &mismatch) {
    const char *name = mismatch.array->name.c_str();
    return describe_wrong(mismatch) +
           format_text(
               " It is right if '%s' starts at zero, so the kernel adds to memory that nothing has initialised; "
               "cudaMalloc does not clear it. Start the sum at zero in the kernel, or if the caller is to "
               "clear it, say so with array(%s[...]: 0).",
               name, name);
}

} // namespace gputune_test
