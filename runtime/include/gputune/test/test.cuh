// ---- One test of one kernel at one size. An array is named by its pointer on the host. ----
namespace gputune_test {

struct UnmetRequirement {
    std::string condition;
};

class Test {
  public:
    GpuFacts gpu;
    int timeout_seconds = 0;
    std::function<void()> on_timeout;
    bool is_awkward = false, is_tuning = false;
    bool is_sanitized = false; // compute-sanitizer does the checking, so one plain launch is all that is wanted
    bool uses_shared_memory = false;
    ErrorBounds tolerance;
    std::string summary; // to print if it passes

    void require(bool holds, const char *condition) {
        if (!holds)
            throw UnmetRequirement{condition};
    }

    template <class Declared, class Element = std::remove_cv_t<Declared>>
    Element *add_array(const char *name, long long length, Role role) {
        if (length < 0 && !is_awkward)
            throw TestFailure{format_text("The length of '%s' comes to %lld. Does it overflow an int?", name, length)};
        if (length < 0)
            throw UnmetRequirement{format_text("a length of '%s' that is not negative", name)};
        TestArray &array = arrays.emplace_back();
        array.name = name;
        array.element = facts_of_element<Element>();
        array.role = role;
        array.length = length;
        array.seed = arrays.size();
        array.allocate(!is_sanitized);
        // An element more, so that an empty array has an address too.
        array.host.resize(array.bytes() + sizeof(Element));
        array.fill_as_usual(array.host);
        return (Element *)array.host.data();
    }

    template <class Index> Index length(const void *pointer) {
        const TestArray &array = array_at(pointer);
        if (array.length > size_t(std::numeric_limits<Index>::max()))
            throw TestFailure{"'" + array.name +
                              "' is too long for its index i, which has the type of the first size."};
        return Index(array.length);
    }

    void fill(void *pointer, AnyNumber value) {
        const TestArray &array = array_at(pointer);
        for (size_t index = 0; index < array.numbers(); index++)
            array.element.write((char *)pointer, index, value);
    }

    void fill_randomly(void *pointer, double low, double high) {
        TestArray &array = array_at(pointer);
        array.fill_randomly(array.host, low, high);
    }

    void load(void *pointer, const std::string &npy_path);

    template <class Element> Element *copy_to_gpu(Element *pointer) {
        TestArray &array = array_at(pointer);
        array.start.assign(array.host.begin(), array.host.begin() + array.bytes());
        array.upload(array.on_gpu(), array.start.data(), array.bytes());
        return (Element *)array.on_gpu();
    }

    // For a __constant__ or __device__ variable, which the GPU has already.
    template <class Symbol, class Element> void copy_to_symbol(const Symbol &symbol, Element *pointer) {
        const TestArray &array = array_at(pointer);
        if (array.bytes() > sizeof symbol)
            throw TestFailure{"The test gives '" + array.name + "' more elements than it is declared with."};
        copy_to_gpu(pointer);
        check_call(cudaMemcpyToSymbol(symbol, pointer, array.bytes()), "Copying '" + array.name + "' to the GPU");
    }

    void mark_result(const void *pointer, long long first = 0, long long count = every_element) {
        array_at(pointer).result_parts.push_back({first, count});
    }

    void mark_scratch(const void *pointer, long long first = 0, long long count = every_element) {
        array_at(pointer).scratch_parts.push_back({first, count});
    }

    // What the array must hold after the launch. It begins as a copy of what the host's holds now.
    template <class Element> Element *add_expectation(Element *pointer) {
        TestArray &array = array_at(pointer);
        array.expected = array.host;
        return (Element *)array.expected.data();
    }

    // The checks that need no right answer, and then those that use one if there is one.
    void check_launch(dim3 grid, dim3 block, std::function<void()> start_kernel);
    void check_results();
    void measure();

  private:
    static constexpr long long every_element = std::numeric_limits<long long>::max();
    std::list<TestArray> arrays;
    std::function<void()> launch;
    LaunchShape shape;
    double moved_bytes = 0;

    TestArray &array_at(const void *pointer) {
        return *std::find_if(arrays.begin(), arrays.end(), [pointer](const TestArray &array) {
            return array.host.data() == pointer || array.expected.data() == pointer;
        });
    }

    void restore_arrays();
    void run_once();
    void check_guard(const TestArray &array, GuardSide side);
    Mismatch compare_with(const TestArray &array, const ByteBuffer &wanted);
    Mismatch rerun_and_compare();
    void check_reads();
    bool check_coverage(TestArray &array);
    void check_values(TestArray &array);
};

} // namespace gputune_test
