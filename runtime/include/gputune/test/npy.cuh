// ---- NumPy's .npy files: a magic string, a version, a header's length, the header as Python text, the numbers. ----
#include <fstream>
#include <sstream>

namespace gputune_test {

struct NpyFile {
    std::string path, bytes, header;
    size_t data_offset = 0;

    [[noreturn]] void refuse(const std::string &reason) const {
        throw TestFailure{path + " " + reason + "."};
    }

    explicit NpyFile(const std::string &npy_path) : path(npy_path) {
        std::ifstream file(path, std::ios::binary);
        if (!file)
            refuse(std::string("cannot be read: ") + strerror(errno));
        std::ostringstream contents;
        contents << file.rdbuf();
        bytes = contents.str();
        if (bytes.size() < 12 || bytes.compare(0, 6, "\x93NUMPY") || bytes[6] < 1 || bytes[6] > 3)
            refuse("is not a file that numpy.save wrote");
        uint32_t header_length = 0;
        size_t length_bytes = bytes[6] == 1 ? 2 : 4;
        memcpy(&header_length, &bytes[8], length_bytes);
        header = bytes.substr(8 + length_bytes, header_length);
        data_offset = 8 + length_bytes + header_length;
    }

    // The header from that key's value on.
    std::string value_of(const std::string &key) const {
        size_t colon = header.find(':', header.find("'" + key + "'")), value = header.find_first_not_of(": ", colon);
        if (value == std::string::npos)
            refuse("has a damaged header");
        return header.substr(value);
    }

    // As in '<f4'. A complex number counts as two.
    ElementFacts element() const {
        const std::pair<const char *, ElementFacts> known[] = {
            {"'<f4'", facts_of_element<float>()},   {"'<f8'", facts_of_element<double>()},
            {"'<c8'", facts_of_element<float2>()},  {"'<c16'", facts_of_element<double2>()},
            {"'|i1'", facts_of_element<int8_t>()},  {"'|u1'", facts_of_element<uint8_t>()},
            {"'<i2'", facts_of_element<int16_t>()}, {"'<u2'", facts_of_element<uint16_t>()},
            {"'<i4'", facts_of_element<int32_t>()}, {"'<u4'", facts_of_element<uint32_t>()},
            {"'<i8'", facts_of_element<int64_t>()}, {"'<u8'", facts_of_element<uint64_t>()},
            {"'|b1'", facts_of_element<uint8_t>()}};
        for (const auto &[name, facts] : known)
            if (value_of("descr").rfind(name, 0) == 0)
                return facts;
        refuse("has a type that is not read here; save it with astype('float32'), or as another plain type");
    }

    double element_count() const {
        std::string shape = value_of("shape");
        double count = 1, longest = 1;
        std::istringstream sides(shape.substr(1, shape.find(')') - 1));
        for (double side; sides >> side; sides.ignore()) {
            count *= side;
            longest = std::max(longest, side);
        }
        if (count > longest && value_of("fortran_order").rfind("True", 0) == 0)
            refuse("is in Fortran's order; save numpy.ascontiguousarray() of it");
        return count;
    }
};

// The numbers are converted to the array's type.
inline void Test::load(void *pointer, const std::string &npy_path) {
    const TestArray &array = array_at(pointer);
    NpyFile file(npy_path);
    ElementFacts stored = file.element();
    double numbers = file.element_count() * stored.numbers();
    if (numbers != array.numbers())
        file.refuse(
            format_text("holds %.0f numbers, and '%s' needs %zu", numbers, array.name.c_str(), array.numbers()));
    if (file.bytes.size() < file.data_offset + array.numbers() * stored.number_bytes)
        file.refuse("is cut short");
    ByteBuffer aligned(file.bytes.begin() + file.data_offset, file.bytes.end());
    for (size_t index = 0; index < array.numbers(); index++) {
        AnyNumber value = stored.read(aligned.data(), index);
        array.element.write((char *)pointer, index, value);
        if (array.element.is_integer && array.element.read((const char *)pointer, index) != value)
            file.refuse(format_text("holds %Lg, which the integers of '%s' cannot", value, array.name.c_str()));
    }
}

} // namespace gputune_test
