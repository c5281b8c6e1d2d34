// ---- One argument of the kernel: its contents on the host, and its copy on the GPU. ----
namespace gputune_test {

// An `updated` array has contents that the test chose. A `writable` one may turn out to be an input, an output or both.
enum class Role { read_only, writable, updated };

struct IndexRange {
    long long first, count;
};

// On the GPU a guard of known numbers lies at each end. A write out of bounds changes one, and a read shows in results
// that change with them.
enum GuardSide { guard_before, guard_after };

struct TestArray {
    std::string name;
    ElementFacts element;
    Role role;
    size_t length, seed;
    ByteBuffer host;     // which the test's own code fills
    ByteBuffer start;    // what each launch starts from
    ByteBuffer result;   // of the first launch
    ByteBuffer expected; // empty if nothing says
    ByteBuffer guards[2];
    GpuMemory memory;
    std::vector<IndexRange> result_parts, scratch_parts;

    size_t bytes() const {
        return length * element.bytes;
    }

    size_t numbers() const {
        return length * element.numbers();
    }

    char *on_gpu() const {
        return memory.address + guards[guard_before].size();
    }

    // An integer can be either bound. In the second pattern each number is far from what it is in the first.
    void fill_randomly(ByteBuffer &buffer, double low, double high, bool is_second_pattern = false) const {
        for (size_t index = 0; index < numbers(); index++) {
            double fraction = random_fraction(seed, index);
            if (is_second_pattern)
                fraction += element.is_boolean ? 0.5 : 0.25 + random_fraction(seed + 1000, index) / 2;
            double value = low + (fraction - (fraction >= 1)) * (high - low + element.is_integer);
            element.write(buffer.data(), index, element.is_integer ? std::floor(value) : value);
        }
    }

    void fill_as_usual(ByteBuffer &buffer, bool is_second_pattern = false) const {
        fill_randomly(buffer, 0, element.is_integer && !element.is_boolean ? 99 : 1, is_second_pattern);
    }

    // Small enough for any type, and unlike the usual contents, their neighbours and another array's guards. So a
    // number that is copied from out of bounds to out of bounds still shows.
    void fill_guard(GuardSide side, bool is_second_pattern) {
        for (size_t index = 0; index < guards[side].size() / element.number_bytes; index++) {
            int value = 101 + int(seed % 8 * 3 + index % 3);
            if (is_second_pattern)
                value = element.is_signed ? -value : value + 25;
            element.write(guards[side].data(), index, element.is_boolean ? value % 2 : value);
        }
    }

    // A guard is a multiple of 256 bytes, so the array is aligned as if cudaMalloc had returned it.
    void allocate(bool has_guards) {
        size_t unit = 256 * element.bytes,
               guard_bytes = has_guards ? std::max<size_t>(1, (256 << 10) / unit) * unit : 0;
        for (GuardSide side : {guard_before, guard_after}) {
            guards[side].resize(guard_bytes);
            fill_guard(side, false);
        }
        memory.allocate(bytes() + 2 * guard_bytes, "'" + name + "'");
    }

    char *guard_on_gpu(GuardSide side) const {
        return side == guard_before ? memory.address : on_gpu() + bytes();
    }

    void upload(char *to, const char *from, size_t size) const {
        check_call(cudaMemcpy(to, from, size, cudaMemcpyHostToDevice), "Copying '" + name + "' to the GPU");
    }

    ByteBuffer download(const char *from, size_t size) const {
        ByteBuffer copy(size);
        check_call(cudaMemcpy(copy.data(), from, size, cudaMemcpyDeviceToHost), "Copying '" + name + "' from the GPU");
        return copy;
    }

    bool is_same_at(const ByteBuffer &one, const ByteBuffer &other, size_t index) const {
        return !memcmp(&one[index * element.bytes], &other[index * element.bytes], element.bytes);
    }

    bool is_result_at(size_t index) const {
        auto holds = [index](IndexRange part) {
            return (long long)index >= part.first && (long long)index - part.first < part.count;
        };
        return std::none_of(scratch_parts.begin(), scratch_parts.end(), holds) &&
               (result_parts.empty() || std::any_of(result_parts.begin(), result_parts.end(), holds));
    }

    // "c[5]", or "c[5] to c[9]"
    std::string name_elements(long long first, long long last) const {
        std::string text = format_text("%s[%lld]", name.c_str(), first);
        return first == last ? text : text + " to " + name_elements(last, last);
    }
};

// Some of an array's elements.
struct ElementSet {
    size_t count = 0;
    long long first = 0, last = 0;

    void add(long long index) {
        first = count++ ? first : index;
        last = index;
    }
};

} // namespace gputune_test
