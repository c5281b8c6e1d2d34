// ---- Elements. An array of any type is bytes here, read as numbers: one for a float, four for a float4. ----
struct __half;
struct __nv_bfloat16;

namespace gputune_test {

using ByteBuffer = std::vector<char>;
using AnyNumber = long double; // which holds a 64-bit integer exactly

// The numbers in an element. Those of a struct are its bytes.
template <class Element> struct NumberOf {
    using Type = std::conditional_t<std::is_arithmetic<Element>::value, Element, unsigned char>;
};
#define GPUTUNE_NUMBER_OF(Element, Number)                                                                             \
    template <> struct NumberOf<Element> { using Type = Number; };
#define GPUTUNE_VECTORS_OF(name, Number)                                                                               \
    GPUTUNE_NUMBER_OF(name##2, Number) GPUTUNE_NUMBER_OF(name##3, Number) GPUTUNE_NUMBER_OF(name##4, Number)
GPUTUNE_NUMBER_OF(__half, __half)
GPUTUNE_NUMBER_OF(__nv_bfloat16, __nv_bfloat16)
GPUTUNE_NUMBER_OF(double2, double)
GPUTUNE_NUMBER_OF(double3, double)
GPUTUNE_VECTORS_OF(float, float)
GPUTUNE_VECTORS_OF(int, int)
GPUTUNE_VECTORS_OF(uint, unsigned)
GPUTUNE_VECTORS_OF(short, short)

struct ElementFacts {
    size_t bytes, number_bytes;
    bool is_integer, is_signed, is_boolean;
    AnyNumber (*read)(const char *numbers, size_t index);
    void (*write)(char *numbers, size_t index, AnyNumber value);

    size_t numbers() const {
        return bytes / number_bytes;
    }

    double usual_tolerance() const {
        return is_integer ? 0 : number_bytes == 8 ? 1e-10 : number_bytes == 4 ? 1e-4 : 2e-2;
    }
};

template <class Element> ElementFacts facts_of_element() {
    using Number = typename NumberOf<Element>::Type;
    // The half-precision types convert only by way of float.
    using Plain = std::conditional_t<std::is_arithmetic<Number>::value, Number, float>;
    return {sizeof(Element),
            sizeof(Number),
            std::is_integral<Number>::value,
            std::is_signed<Plain>::value,
            std::is_same<Number, bool>::value,
            [](const char *numbers, size_t index) { return AnyNumber(Plain(((const Number *)numbers)[index])); },
            [](char *numbers, size_t index, AnyNumber value) { ((Number *)numbers)[index] = Number(Plain(value)); }};
}

// From 0 up to 1, and the same in every run, so that a failure can be repeated.
inline double random_fraction(uint64_t seed, uint64_t index) {
    uint64_t bits = (index + (seed << 40) + 1) * 0x9e3779b97f4a7c15;
    for (int round = 0; round < 2; round++)
        bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93;
    return double(bits >> 40) / (1 << 24);
}

} // namespace gputune_test
