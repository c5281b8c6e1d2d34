// ---- Comparing. Floating-point sums depend on their order, so a right result need not be an equal one. ----
namespace gputune_test {

// A number passes if |found - wanted| <= absolute + relative * |wanted|. Below zero means the usual bound.
struct ErrorBounds {
    double absolute = -1, relative = -1;
};

struct Mismatch {
    const TestArray *array = nullptr;
    ElementSet elements;
    AnyNumber found = 0, wanted = 0; // of the first
    double largest_share = 0;        // the worst error, as a share of the wanted number

    explicit operator bool() const {
        return elements.count;
    }
};

inline double median_magnitude(const TestArray &array, const ByteBuffer &numbers) {
    std::vector<double> magnitudes;
    for (size_t index = 0; index < array.numbers(); index++) {
        double magnitude = std::fabs(double(array.element.read(numbers.data(), index)));
        if (magnitude > 0 && std::isfinite(magnitude))
            magnitudes.push_back(magnitude);
    }
    std::nth_element(magnitudes.begin(), magnitudes.begin() + magnitudes.size() / 2, magnitudes.end());
    return magnitudes.empty() ? 0 : magnitudes[magnitudes.size() / 2];
}

// The usual absolute bound lets a sum pass that happens to come out near zero.
inline ErrorBounds bounds_for(const TestArray &array, const ByteBuffer &wanted, ErrorBounds given) {
    if (array.element.is_integer)
        return {0, 0};
    double relative = given.relative < 0 ? array.element.usual_tolerance() : given.relative;
    return {given.absolute < 0 ? relative * median_magnitude(array, wanted) : given.absolute, relative};
}

inline bool is_within(AnyNumber found, AnyNumber wanted, ErrorBounds bounds) {
    if (!std::isfinite(found) || !std::isfinite(wanted))
        return found == wanted || (std::isnan(found) && std::isnan(wanted));
    return std::fabs(found - wanted) <= bounds.absolute + bounds.relative * std::fabs(wanted);
}

inline Mismatch compare_results(const TestArray &array, const ByteBuffer &found, const ByteBuffer &wanted,
                                ErrorBounds given) {
    Mismatch mismatch;
    mismatch.array = &array;
    if (!array.length || !memcmp(found.data(), wanted.data(), array.bytes()))
        return mismatch;
    ErrorBounds bounds = bounds_for(array, wanted, given);
    for (size_t index = 0; index < array.numbers(); index++) {
        AnyNumber one = array.element.read(found.data(), index), other = array.element.read(wanted.data(), index);
        long long element = index / array.element.numbers();
        if (is_within(one, other, bounds) || !array.is_result_at(element))
            continue;
        if (!mismatch) {
            mismatch.found = one;
            mismatch.wanted = other;
        }
        if (!mismatch || mismatch.elements.last != element)
            mismatch.elements.add(element);
        double share = double(std::fabs(one - other) / std::fabs(other));
        mismatch.largest_share = std::max(mismatch.largest_share, std::isnan(share) ? 1 : share);
    }
    return mismatch;
}

} // namespace gputune_test
